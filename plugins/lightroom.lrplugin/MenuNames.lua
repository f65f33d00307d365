require("cb_commands").run("name_people")
