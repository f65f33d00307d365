max_line_length = 120
std = "min" -- the shared files run in both Lua 5.1 and 5.4

files["plugins/darktable"] = { std = "lua54" }
files["tests/support/lightroom"] = { std = "lua51" }
files["plugins/lightroom.lrplugin"] = { std = "lua51", read_globals = { "import", "_PLUGIN" } }

-- What Lightroom takes out of Lua.
local absent = { "collectgarbage", "coroutine", "debug", "getfenv", "module", "package", "print", "setfenv", "xpcall" }
for name in ("execute exit getenv remove rename setlocale"):gmatch("%S+") do absent[#absent + 1] = "os." .. name end
files["plugins/lightroom.lrplugin"].not_globals = absent
files["plugins/shared"] = { not_globals = absent }
