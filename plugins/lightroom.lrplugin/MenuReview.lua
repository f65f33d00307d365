require("cb_commands").run("review")
