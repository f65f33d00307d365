-- File paths of any system.
local config = require "cb_config"

local paths = {}

function paths.name(path)
  return path:match("[^/\\]*$")
end

function paths.folder(path)
  return path:match(config.windows and "^(.*)[/\\]" or "^(.*)/")
end

-- The path without its ending; "raw", "bitmap" or nil; and the ending in lower case.
function paths.split(path)
  local stem, ending = path:match("^(.*)%.([^./\\]*)$")
  ending = (ending or ""):lower()
  return stem or path, config.kinds[ending], ending
end

function paths.is_within(path, folder)
  path, folder = path:gsub("\\", "/"), folder:gsub("\\", "/"):gsub("/$", "") .. "/"
  if config.ignores_case then path, folder = path:lower(), folder:lower() end
  return path:sub(1, #folder) == folder
end

return paths
