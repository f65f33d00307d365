require("cb_commands").run("cull")
