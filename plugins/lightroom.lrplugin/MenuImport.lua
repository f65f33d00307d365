require("cb_commands").run("import")
