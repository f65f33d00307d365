-- HTTP through curl, as darktable's Lua has no sockets. The token and the paths go through files in a private
-- folder, never through a command line.
local dt = require "darktable"
local config = require "cb_config"

local curl = {}

local busy = false

function curl.read(path)
  local file = io.open(path, "rb")
  if not file then return nil end
  local text = file:read("a")
  file:close()
  return text
end

local function write(name, text)
  local file = io.open(config.private .. "/" .. name, "wb")
  return file and file:write(text) and file:close()
end

local function option(name, value)
  return string.format('%s = "%s"\n', name, value:gsub('[\\"]', "\\%0"):gsub("[\r\n]", ""))
end

-- Gives the status and the body, or nothing if there was no answer.
function curl.request(url, authorization, body)
  local options = "silent\n" .. option("url", url) .. option("header", "Authorization: " .. authorization)
    .. option("noproxy", "*") .. option("connect-timeout", "2") .. option("max-time", "60")
    .. option("output", "reply") .. option("dump-header", "headers") .. option("header", "Expect:")
  if body then
    options = options .. option("header", "Content-Type: application/json") .. option("data-binary", "@body")
  end
  while busy do dt.control.sleep(10) end
  busy = true
  local result = write("reply", "") and write("body", body or "") and write("request", options)
    and dt.control.execute(config.curl)
  busy = false
  if not result then error("Cullbridge cannot write to " .. config.private, 0) end
  if result == 127 * 256 or result == 9009 then error("The Cullbridge plugin needs curl. Please install it.", 0) end
  if result ~= 0 then return nil end
  local headers = curl.read(config.private .. "/headers") or ""
  return tonumber(headers:match("^HTTP/[%d.]+ (%d+)") or ""), curl.read(config.private .. "/reply")
end

return curl
