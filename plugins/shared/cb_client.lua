-- The daemon's API. A failure is raised as a sentence for the photographer.
local config = require "cb_config"
local json = require "cb_json"
local lists = require "cb_lists"
local paths = require "cb_paths"

local API = 1
local START_SECONDS = 30
local MAX_ADDRESS_BYTES = 10000

local Client = {}
Client.__index = Client

function Client.new(editor)
  return setmetatable({ editor = editor, aliases = {} }, Client)
end

-- Read each time, since a restart changes it.
function Client:address()
  return self.editor.read(config.address, MAX_ADDRESS_BYTES) or ""
end

-- Gives the HTTP status and the reply, or nothing if no daemon answers.
function Client:ask(route, body)
  local announced = self:address()
  local address = json.decode(announced)
  if not (address and type(address.port) == "number" and type(address.token) == "string") then return nil end
  local url = string.format("http://127.0.0.1:%d/api/v1/%s", address.port, route)
  local status, reply = self.editor.request(url, "Bearer " .. address.token, body and json.encode(body))
  self.silent = not status and announced
  return status, json.decode(reply) or {}
end

-- For what can wait. A daemon that was killed leaves its address behind, and asking there takes seconds to fail.
function Client:try(route, body)
  if self.silent and self.silent == self:address() then return nil end
  return self:ask(route, body)
end

-- A POST if there is a body, otherwise a GET.
function Client:call(route, body)
  local status, reply = self:ask(route, body)
  if not status then error("Cullbridge has stopped. Try again to start it.", 0) end
  if status >= 300 then error("Cullbridge: " .. tostring(reply.error or "the request failed with " .. status), 0) end
  return reply
end

-- Tells each new daemon that the plugin is here, and learns how the daemon spells the editor's folders.
function Client:greet(chosen)
  local address = self:address()
  if address == self.greeted and not chosen then return end
  local folders = self.editor.roots(lists.texts { self.editor.get("followed"), chosen })
  local hello = { editor = self.editor.name, version = self.editor.version, folders = folders[1] and folders }
  local status, reply = self:try("editors/hello", hello)
  if status then self.greeted, self.aliases = address, reply.aliases or self.aliases end
end

-- The daemon follows links and mapped drives. This gives one of its paths as the editor knows it.
function Client:localise(path)
  for _, alias in ipairs(self.aliases) do
    if paths.is_within(path .. "/", alias.real) then
      return alias.known:gsub("[/\\]$", "") .. path:sub(#alias.real:gsub("[/\\]$", "") + 1)
    end
  end
  return path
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
