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
local sidecar = require "cb_sidecar"
local writing = require "cb_writing"

local editor = {
  name = "lightroom",
  blank = { stars = 0, label = "", flag = 0 },
  execute = LrTasks.execute,
  sleep = LrTasks.sleep,
  pcall = LrTasks.pcall,
  commit = writing.commit,
}

local FILMSTRIP_ROUNDS = 5
local rounds = 0

function editor.get(key) return LrPrefs.prefsForPlugin()[key] or "" end
function editor.set(key, text) LrPrefs.prefsForPlugin()[key] = text end
function editor.import(paths, progress) return importing.add(editor, paths, progress) end

function editor.read(path)
  if LrFileUtils.exists(path) ~= "file" then return nil end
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

-- There is no import hook, but after an import the filmstrip shows the new photos.
function editor.in_view()
  local catalog = LrApplication.activeCatalog()
  rounds = rounds + 1
  local photos = rounds % FILMSTRIP_ROUNDS == 1 and catalog:getMultipleSelectedOrAllPhotos() or {}
  if #photos == 0 or #photos > Live.MAX_IN_VIEW then
    photos = catalog:getTargetPhoto() and catalog:getTargetPhotos() or {}
  end
  return #photos <= Live.MAX_IN_VIEW and photos or {}
end

function editor.fingerprints(photos)
  local prints = {}
  if #photos == 0 then return prints end
  local keys = { "rating", "colorNameForLabel", "pickStatus", "path" }
  for photo, row in pairs(LrApplication.activeCatalog():batchGetRawMetadata(photos, keys)) do
    prints[photo] = table.concat({ row.rating or 0, row.colorNameForLabel or "", row.pickStatus or 0, row.path }, " ")
  end
  return prints
end

function editor.inspect(photos)
  local catalog, items = LrApplication.activeCatalog(), {}
  local keys = { "path", "rating", "colorNameForLabel", "pickStatus", "isVirtualCopy", "isVideo" }
  local rows = catalog:batchGetRawMetadata(photos, keys)
  local fields = catalog:batchGetPropertyForPlugin(photos, _PLUGIN.id, { "memory" })
  for _, photo in ipairs(photos) do
    local row = rows[photo]
    if row and not row.isVirtualCopy and not row.isVideo then
      local label = row.colorNameForLabel
      -- A label that is not in the active set has no colour, and is the photographer's all the same.
      if not sidecar.has(sidecar.COLOURS, label) then label = photo:getFormattedMetadata("label") or "" end
      local marks = { stars = row.rating or 0, label = label, flag = row.pickStatus or 0 }
      items[#items + 1] = { photo = photo, path = row.path, marks = marks, memory = (fields[photo] or {}).memory }
    end
  end
  return items
end

function editor.find(paths)
  local catalog, found = LrApplication.activeCatalog(), {}
  for _, path in ipairs(paths) do found[path] = catalog:findPhotoByPath(path) end
  return found
end

function editor.within(folder)
  local photos = {}
  local function search(folders)
    for _, candidate in ipairs(folders) do
      local path = candidate:getPath()
      if Live.is_within(path .. "/", folder) then
        for _, photo in ipairs(candidate:getPhotos(true)) do photos[#photos + 1] = photo end
      elseif Live.is_within(folder, path) then
        search(candidate:getChildren())
      end
    end
  end
  search(LrApplication.activeCatalog():getFolders())
  return photos
end

return editor
