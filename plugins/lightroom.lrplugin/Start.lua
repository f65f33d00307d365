require("cb_commands").run("start")
