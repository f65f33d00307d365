require("cb_commands").stop()
