-- Lightroom's sandbox and modules. Whatever is not here is an error, as is any global that a plug-in sets.
local host, here, folder = ...
local tasks, rules = assert(loadfile(here .. "/tasks.lua"))(host), dofile(here .. "/rules.lua")
local app = { tasks = tasks, rules = rules, said = {}, bezels = {}, answers = {}, prefs = {}, scopes = {} }
app.typed = {} -- by the key of a field, what the photographer enters in the next dialog
local strict, named = rules.strict, rules.named

local function run(file, environment)
  return setfenv(assert(loadstring(assert(host.read(folder .. "/" .. file), file), "@" .. file)), environment)()
end

app.info = named(run("Info.lua", strict("Info.lua's sandbox", {})), [[
  LrSdkVersion LrSdkMinimumVersion LrToolkitIdentifier LrPluginName VERSION LrInitPlugin LrForceInitPlugin
  LrShutdownPlugin LrDisablePlugin LrEnablePlugin LrPluginInfoProvider LrMetadataProvider LrMetadataTagsetFactory
  LrLibraryMenuItems]])
for _, item in ipairs(app.info.LrLibraryMenuItems) do
  local condition = named(item, "title file enabledWhen").enabledWhen
  assert(not condition or rules.set("photosAvailable photosSelected")[condition])
end

app.plugin = { id = app.info.LrToolkitIdentifier, path = folder, enabled = true }
app.version = { major = 14, minor = 3 }
local fields = {}
for _, field in ipairs(run(app.info.LrMetadataProvider, {}).metadataFieldsForPhotos) do
  fields[field.id] = named(field, "id title dataType readOnly searchable browsable")
  assert((field.title or not field.searchable) and (field.searchable or not field.browsable))
end
for _, item in ipairs(named(run(app.info.LrMetadataTagsetFactory, {}), "id title items").items) do
  local owner, id = (type(item) == "table" and named(item, "height_in_lines")[1] or item):match("^(.*)%.(.*)$")
  assert(owner == "com.adobe" and rules.set("filename rating colorLabels separator")[id]
    or owner == app.plugin.id and fields[id].title)
end
app.state = assert(loadfile(here .. "/catalog.lua"))(host, tasks, rules, app.plugin, fields, app.version)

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
for kind, words in pairs {
  static_text = "title fill_horizontal height_in_lines width_in_chars", checkbox = "title value",
  push_button = "title action", edit_field = "value immediate width_in_chars", popup_menu = "value items",
  row = "", column = "spacing", scrolled_view = "width height",
} do
  factory[kind] = function(_, view)
    if kind == "checkbox" and app.tick == view.title then view.value.object[view.value.key] = true end
    local typed = view.value and app.typed[view.value.key]
    for _, item in ipairs(view.items or {}) do
      if item.title == typed then view.value.object[view.value.key] = item.value end
    end
    if typed and kind == "edit_field" then view.value.object[view.value.key] = typed end
    return named(view, words)
  end
end
app.factory = rules.class("the view factory", factory)(factory)

local new_scope = rules.class("a progress scope", {
  setCancelable = function(scope, value) scope.cancelable = value end,
  setPortionComplete = function(_, done, total) assert(total > 0 and done >= 0) end,
  isCanceled = function(scope) return scope.cancelable and host.cancel end,
  done = function(scope) scope.open = false end,
})

local modules = {
  LrApplication = {
    activeCatalog = function() return app.state.catalog end,
    versionString = function() return "14.3" end,
    versionTable = function() return app.version end,
  },
  LrBinding = { makePropertyTable = function(context) return assert(context) and {} end },
  LrDialogs = {
    message = function(_, text, style) table.insert(app.said, { text = text, style = style }) end,
    showBezel = function(text) table.insert(app.bezels, text) end,
    confirm = answer,
    presentModalDialog = function(dialog) return named(dialog, "title contents actionVerb otherVerb") and answer() end,
    runOpenPanel = function(panel)
      return named(panel, "title canChooseFiles canChooseDirectories allowsMultipleSelection") and { answer() }
    end,
  },
  LrFileUtils = {
    exists = function(path) return host.kind(path) end,
    fileAttributes = function(path) return { fileSize = host.size(path) } end,
    readFile = function(path) return assert(host.read(path)) end,
    files = function(path) return host.files(path, "*"):gmatch("[^\n]+") end,
    recursiveFiles = function(path) return host.files(path, "**/*"):gmatch("[^\n]+") end,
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
  LrView = {
    bind = function(binding) return named(binding, "key object") end,
    osFactory = function() return app.factory end,
  },
}
for name, members in pairs(modules) do rules.module(name, members) end

function modules.LrProgressScope(arguments)
  table.insert(app.scopes, { title = named(arguments, "title").title, cancelable = false, open = true })
  return new_scope(app.scopes[#app.scopes])
end

local sandbox, loaded = { _PLUGIN = app.plugin, os = strict("os", { time = os.time }) }, {}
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
