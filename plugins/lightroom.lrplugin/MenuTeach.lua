require("cb_commands").run("teach")
