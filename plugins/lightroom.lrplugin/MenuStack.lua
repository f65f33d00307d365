require("cb_commands").run("select_stack")
