-- Reads marks from Lightroom's catalog, many photos to a call.
local LrApplication = import "LrApplication"
local claims = require "cb_claims"
local lists = require "cb_lists"
local paths = require "cb_paths"

local reading = {}

-- What developing nearly always touches. Lightroom fills in some other settings by itself.
local ADJUSTMENTS = {
  "WhiteBalance", "Exposure2012", "Contrast2012", "Highlights2012", "Shadows2012", "Whites2012", "Blacks2012",
  "Clarity2012", "Vibrance", "Saturation", "ConvertToGrayscale", "MaskGroupBasedCorrections", "RetouchAreas",
}
local settings_seen = {}

-- One key that Lightroom does not know fails the whole call.
local function keys()
  local version = LrApplication.versionTable()
  local exported = (version.major > 13 or version.major == 13 and version.minor >= 3) and "isExported" or nil
  return {
    "path", "rating", "colorNameForLabel", "pickStatus", "isVirtualCopy", "isVideo", "isCropped", "editCount",
    "stackPositionInFolder", exported,
  }
end

-- A photo beneath another version of itself, such as IMG_1-Edit.tif, is not hidden.
local function note_hidden(catalog, beneath, sights)
  local key, tops = "topOfStackInFolderContainingPhoto", {}
  local rows = catalog:batchGetRawMetadata(beneath, { key })
  for _, row in pairs(rows) do tops[row[key]] = true end
  tops = catalog:batchGetRawMetadata(lists.keys(tops), { "path" })
  for photo, row in pairs(rows) do
    local stem, top = paths.split(sights[photo].path), paths.split(tops[row[key]].path)
    sights[photo].is_under = top ~= stem and not top:find(stem .. "-Edit", 1, true) or nil
  end
end

function reading.look(photos)
  local catalog, sights, colourless, beneath = LrApplication.activeCatalog(), {}, {}, {}
  for photo, row in pairs(catalog:batchGetRawMetadata(photos, keys())) do
    if not row.isVirtualCopy and not row.isVideo then
      local marks = { stars = row.rating or 0, label = row.colorNameForLabel, flag = row.pickStatus or 0 }
      local edited = row.isCropped or row.isExported
      sights[photo] = { path = row.path, marks = marks, edited = edited, edits = row.editCount }
      if (tonumber(row.stackPositionInFolder) or 1) > 1 then beneath[#beneath + 1] = photo end
      if not lists.has(claims.COLOURS, marks.label) then colourless[#colourless + 1] = photo end
    end
  end
  if #beneath > 0 then note_hidden(catalog, beneath, sights) end
  -- A label that is not in the active set has no colour, and is the photographer's all the same.
  local texts = #colourless > 0 and catalog:batchGetFormattedMetadata(colourless, { "label" })
  for _, photo in ipairs(colourless) do
    local sight, text = sights[photo], (texts[photo] or {}).label or ""
    sight.is_colourless = lists.has(claims.COLOURS, text:lower()) -- a sidecar's "Green", under a set that says "Grün"
    sight.marks.label = sight.is_colourless and text:lower() or text
  end
  return sights
end

function reading.recall(photos)
  local memories = LrApplication.activeCatalog():batchGetPropertyForPlugin(photos, _PLUGIN.id, { "memory" })
  for photo, fields in pairs(memories) do memories[photo] = fields.memory end
  return memories
end

-- Asking for them is slow, so it is done again only after Lightroom has counted an edit.
function reading.settings(item)
  local known = settings_seen[item.photo]
  if not known or known.edits ~= item.edits then
    local all, parts = item.photo:getDevelopSettings(), {}
    for index, name in ipairs(ADJUSTMENTS) do
      parts[index] = tostring(type(all[name]) == "table" and #all[name] or all[name] or 0)
    end
    known = { edits = item.edits, text = table.concat(parts, " ") }
    settings_seen[item.photo] = known
  end
  return known.text
end

return reading
