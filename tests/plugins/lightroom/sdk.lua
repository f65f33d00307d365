-- Lightroom's sandbox and modules. Whatever is not here is an error, as is any global that a plug-in sets.
local host, here, folder = ...
local tasks = assert(loadfile(here .. "/tasks.lua"))(host)
local app = { tasks = tasks, said = {}, bezels = {}, answers = {}, prefs = {}, scopes = {} }

local function strict(name, members)
  return setmetatable(members, { __index = function(_, key) error(name .. " has no " .. tostring(key), 2) end })
end

local function run(file, environment)
  return setfenv(assert(loadstring(assert(host.read(folder .. "/" .. file), file), "@" .. file)), environment)()
end

app.info = run("Info.lua", strict("Info.lua's sandbox", {}))
local plugin, fields = { id = app.info.LrToolkitIdentifier, path = folder }, {}
for _, field in ipairs(run(app.info.LrMetadataProvider, {}).metadataFieldsForPhotos) do fields[field.id] = field end
app.state = assert(loadfile(here .. "/catalog.lua"))(host, tasks, strict, plugin, fields)

local function http(url, body, headers)
  tasks.pause()
  local given = { ["Content-Type"] = "text/plain" }
  for _, header in ipairs(headers or {}) do given[header.field] = header.value end
  local status, reply = host.http(url, body, given)
  if not status then return nil, { error = { errorCode = "cannotConnectToHost" } } end
  return reply, { status = status }
end

local function answer()
  tasks.pause()
  return assert(table.remove(app.answers, 1), "a dialog that the test did not expect")
end

local factory = {}
for kind in ("static_text checkbox push_button row column scrolled_view"):gmatch("%S+") do
  factory[kind] = function(_, view)
    if kind == "checkbox" and app.tick == view.title then view.value.object[view.value.key] = true end
    return view
  end
end
app.factory = strict("the view factory", factory)

local modules = {
  LrApplication = { activeCatalog = function() return app.state.catalog end },
  LrBinding = { makePropertyTable = function(context) return assert(context) and {} end },
  LrDialogs = {
    message = function(_, text, style) table.insert(app.said, { text = text, style = style }) end,
    showBezel = function(text) table.insert(app.bezels, text) end,
    confirm = answer,
    presentModalDialog = answer,
    runOpenPanel = function() return { answer() } end,
  },
  LrFileUtils = {
    exists = function(path) return host.kind(path) end,
    readFile = function(path) return assert(host.read(path)) end,
    recursiveFiles = function(path) return host.files(path):gmatch("[^\n]+") end,
  },
  LrFunctionContext = {
    postAsyncTaskWithContext = function(_, work) app.last_task = tasks.start(function() work({}) end) end,
  },
  LrHttp = {
    get = function(url, headers) return http(url, nil, headers) end,
    post = http,
    openUrlInBrowser = function(url) app.opened = url end,
  },
  LrPathUtils = { parent = function(path) return host.parent(path) end },
  LrPrefs = { prefsForPlugin = function() return app.prefs end },
  LrTasks = {
    pcall = tasks.pcall,
    sleep = tasks.pause,
    yield = function() tasks.pause() end,
    execute = function(command) tasks.pause() return host.execute(command) end,
  },
  LrView = { bind = function(binding) return binding end, osFactory = function() return app.factory end },
}
for name, members in pairs(modules) do strict(name, members) end

function modules.LrProgressScope()
  local scope = { cancelable = false, open = true }
  table.insert(app.scopes, scope)
  return strict("a progress scope", {
    setCancelable = function(_, value) scope.cancelable = value end,
    setPortionComplete = function(_, done, total) assert(total > 0 and done >= 0) end,
    isCanceled = function() return scope.cancelable and host.cancel end,
    done = function() scope.open = false end,
  })
end

local sandbox, loaded = { _PLUGIN = plugin }, {}
local KEPT = "assert error ipairs math next pairs pcall select setmetatable string table tonumber tostring type unpack"
for name in KEPT:gmatch("%S+") do sandbox[name] = _G[name] end
function sandbox.import(name) return assert(modules[name], "no module " .. name) end
function sandbox.require(name)
  loaded[name] = loaded[name] or run(assert(name:match("^[%w_]+$")) .. ".lua", sandbox)
  return loaded[name]
end
getmetatable(strict("the sandbox", sandbox)).__newindex = function(_, name) error("a new global " .. name, 2) end

function app.run(file) return run(file, sandbox) end

return app
