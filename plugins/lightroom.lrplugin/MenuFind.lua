require("cb_commands").run("find")
