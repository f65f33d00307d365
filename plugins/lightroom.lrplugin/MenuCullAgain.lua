require("cb_commands").run("cull_again")
