require("cb_commands").run("watch")
