require("cb_commands").run("undo")
