-- The daemon's API. A failure is raised as a sentence for the photographer.
local config = require "cb_config"
local json = require "cb_json"

local API = 1
local START_SECONDS = 30

local Client = {}
Client.__index = Client

function Client.new(editor)
  return setmetatable({ editor = editor }, Client)
end

-- Gives the HTTP status and the reply, or nothing if no daemon answers.
function Client:ask(route, body)
  local announced = self.editor.read(config.address) or "" -- read each time: a restart changes it
  local address = json.decode(announced)
  if not (address and type(address.port) == "number" and type(address.token) == "string") then return nil end
  local url = string.format("http://127.0.0.1:%d/api/v1/%s", address.port, route)
  local status, reply = self.editor.request(url, "Bearer " .. address.token, body and json.encode(body))
  self.silent = not status and announced
  return status, json.decode(reply or "") or {}
end

-- For what can wait. A daemon that was killed leaves its address behind, and asking there takes seconds to fail.
function Client:try(route, body)
  if self.silent and self.silent == self.editor.read(config.address) then return nil end
  return self:ask(route, body)
end

-- A POST if there is a body, otherwise a GET.
function Client:call(route, body)
  local status, reply = self:ask(route, body)
  if not status then error("Cullbridge has stopped. Try again to start it.", 0) end
  if status >= 300 then error("Cullbridge: " .. tostring(reply.error or "the request failed with " .. status), 0) end
  return reply
end

-- The daemon's status. Otherwise nil, what to do about it, and whether one answered at all.
function Client:status()
  local status, reply = self:ask("status")
  if not status then return nil, "Cullbridge is not running.", false end
  if status == 200 and reply.api == API then return reply end
  if status == 200 and (tonumber(reply.api) or 0) > API then
    return nil, "This plugin is too old for Cullbridge. Run: cullbridge plugin install " .. self.editor.name, true
  elseif status == 200 or status == 404 then
    return nil, "The running Cullbridge is too old for this plugin. Update it, then stop it and try again.", true
  end
  return nil, "Cullbridge does not accept this plugin. Run: cullbridge plugin install " .. self.editor.name, true
end

-- The same, but it starts the daemon if need be.
function Client:ensure()
  local status, advice, answered = self:status()
  if not status and not answered and self.editor.execute(config.launch) == 0 then
    for _ = 1, START_SECONDS * 2 do
      self.editor.sleep(0.5)
      status, advice, answered = self:status()
      if status or answered then break end
    end
  end
  if status then return status end
  error(answered and advice or "Cullbridge could not be started. Run `cullbridge serve` in a terminal to see why, "
    .. "and `cullbridge plugin install " .. self.editor.name .. "` if it has moved.", 0)
end

return Client
