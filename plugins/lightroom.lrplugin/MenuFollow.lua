require("cb_commands").run("follow")
