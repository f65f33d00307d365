-- Requests to the daemon, as files in its mailbox folder: darktable's Lua has no sockets.
local dt = require "darktable"
local config = require "cb_config"

local mailbox = {}

local SECONDS_TO_TAKE, SECONDS_TO_ANSWER = 4, 60
local PAUSE = 20 -- milliseconds

function mailbox.read(path, max_bytes)
  local file <close> = io.open(path, "rb")
  local size = file and file:seek("end")
  return size and size <= max_bytes and file:seek("set") and file:read("a") or nil
end

-- Gives the status and the body, or nothing if there was no answer.
function mailbox.request(url, authorization, body)
  local name = string.format("%s/%016x", config.mailbox, math.random(0))
  local file = io.open(name .. ".new", "wb")
  if not file then return nil end
  local written = file:write(url:match("^http://[^/]*(.*)"), "\n", authorization, "\n", body or "")
  if not (file:close() and written and os.rename(name .. ".new", name .. ".request")) then
    error("Cullbridge cannot write to " .. config.mailbox, 0)
  end
  for waited = PAUSE, SECONDS_TO_ANSWER * 1000, PAUSE do
    dt.control.sleep(PAUSE)
    local answer = mailbox.read(name .. ".answer", math.huge)
    if answer then
      os.remove(name .. ".answer")
      local status, from = answer:match("^(%d*)\n()")
      return tonumber(status or ""), answer:sub(from or 1)
    end
    local untaken = (waited >= SECONDS_TO_TAKE * 1000 or dt.control.ending) and os.remove(name .. ".request")
    if untaken or dt.control.ending then break end
  end
  return nil
end

return mailbox
