require("cb_commands").run("cull_folder")
