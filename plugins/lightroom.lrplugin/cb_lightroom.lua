-- Lightroom's catalog, as cb_catalog expects an editor.
local LrApplication = import "LrApplication"
local LrDialogs = import "LrDialogs"
local LrFileUtils = import "LrFileUtils"
local LrHttp = import "LrHttp"
local LrPrefs = import "LrPrefs"
local LrProgressScope = import "LrProgressScope"
local LrTasks = import "LrTasks"
local Live = require "cb_live"
local importing = require "cb_importing"
local paths = require "cb_paths"
local reading = require "cb_reading"
local writing = require "cb_writing"

local editor = {
  name = "lightroom",
  version = LrApplication.versionString(),
  batch = 100,
  blank = { stars = 0, label = "", flag = 0 },
  execute = LrTasks.execute,
  sleep = LrTasks.sleep,
  pcall = LrTasks.pcall,
  look = reading.look,
  recall = reading.recall,
  settings = reading.settings,
  commit = writing.commit,
  add_keywords = writing.add_keywords,
  open = LrHttp.openUrlInBrowser,
}

local FILMSTRIP_ROUNDS, LIBRARY_ROUNDS = 5, 60
local strip = { rounds = FILMSTRIP_ROUNDS } -- as the filmstrip was when it was last listed

-- All catalogs share the preferences, and one client's photos must not arrive in another's catalog.
function editor.get(key)
  local prefs, here = LrPrefs.prefsForPlugin(), LrApplication.activeCatalog():getPath()
  if key == "followed" and (prefs.followed_in or here) ~= here then return "" end
  return prefs[key] or ""
end

function editor.set(key, text)
  local prefs = LrPrefs.prefsForPlugin()
  prefs[key] = text
  if key == "followed" then prefs.followed_in = LrApplication.activeCatalog():getPath() end
end

function editor.import(files, progress) return importing.add(editor, files, progress) end

function editor.read(path, max_bytes)
  local size = LrFileUtils.fileAttributes(path).fileSize
  if not size or size > max_bytes then return nil end
  local ok, text = LrTasks.pcall(LrFileUtils.readFile, path)
  return ok and text or nil
end

function editor.request(url, authorization, body)
  local headers = {
    { field = "Authorization", value = authorization },
    { field = "Content-Type", value = "application/json" },
  }
  local reply, details
  if body then
    reply, details = LrHttp.post(url, body, headers, "POST", 60)
  else
    reply, details = LrHttp.get(url, headers, 10)
  end
  return details and details.status, reply
end

-- `is_fault` is nil for the background task, which must not interrupt with a dialog.
function editor.tell(text, is_fault)
  if is_fault == nil then
    LrDialogs.showBezel(text, 6)
  else
    LrDialogs.message("Cullbridge", text, is_fault and "warning" or "info")
  end
end

function editor.progress(title)
  local scope = LrProgressScope { title = "Cullbridge: " .. title }
  scope:setCancelable(true)
  return {
    update = function(done, total) scope:setPortionComplete(done, math.max(total, 1)) end,
    cancelled = function() return scope:isCanceled() end,
    finish = function() scope:done() end,
  }
end

local function same(one, other)
  for index = 1, math.max(#one, #other) do
    if one[index] ~= other[index] then return false end
  end
  return true
end

-- There is no import hook, but after an import the filmstrip shows the new photos. Listing a whole library is costly,
-- so one that stays on show is listed less often.
function editor.in_view()
  local catalog = LrApplication.activeCatalog()
  local sources, active, on_show = catalog:getActiveSources(), catalog:getTargetPhoto(), {}
  local unchanged_library = strip.is_library and same(sources, strip.sources)
  strip.rounds = strip.rounds + 1
  if strip.rounds >= (unchanged_library and LIBRARY_ROUNDS or FILMSTRIP_ROUNDS) then
    on_show = catalog:getMultipleSelectedOrAllPhotos()
    strip = { rounds = 0, sources = sources, is_library = #on_show > Live.MAX_ON_SHOW }
  end
  local selected = active and catalog:getTargetPhotos() or {}
  if #on_show == 0 or #on_show > Live.MAX_ON_SHOW then on_show = #selected <= Live.MAX_ON_SHOW and selected or {} end
  return #selected <= Live.MAX_AT_HAND and selected or { active }, on_show
end

function editor.find(files)
  local catalog, found = LrApplication.activeCatalog(), {}
  for _, path in ipairs(files) do found[path] = catalog:findPhotoByPath(path) end
  return found
end

function editor.roots(chosen)
  for _, folder in ipairs(LrApplication.activeCatalog():getFolders()) do chosen[#chosen + 1] = folder:getPath() end
  return chosen
end

function editor.show(name, photos)
  LrApplication.activeCatalog():setActiveSources { writing.collect(name, photos) }
end

function editor.within(folder)
  local photos = {}
  local function search(folders)
    for _, candidate in ipairs(folders) do
      local path = candidate:getPath()
      if paths.is_within(path .. "/", folder) then
        for _, photo in ipairs(candidate:getPhotos(true)) do photos[#photos + 1] = photo end
      elseif paths.is_within(folder, path) then
        search(candidate:getChildren())
      end
    end
  end
  search(LrApplication.activeCatalog():getFolders())
  return photos
end

return editor
