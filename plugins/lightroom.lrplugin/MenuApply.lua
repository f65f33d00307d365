require("cb_commands").run("apply")
