-- Reads marks from Lightroom's catalog, many photos to a call.
local LrApplication = import "LrApplication"
local claims = require "cb_claims"
local lists = require "cb_lists"

local reading = {}

-- One key that Lightroom does not know fails the whole call.
local function keys()
  local version = LrApplication.versionTable()
  local exported = (version.major > 13 or version.major == 13 and version.minor >= 3) and "isExported" or nil
  return { "path", "rating", "colorNameForLabel", "pickStatus", "isVirtualCopy", "isVideo", "isCropped", exported }
end

-- Other adjustments do not count as edits, since a preset applied on import makes them too.
function reading.look(photos)
  local catalog, sights, colourless = LrApplication.activeCatalog(), {}, {}
  for photo, row in pairs(catalog:batchGetRawMetadata(photos, keys())) do
    if not row.isVirtualCopy and not row.isVideo then
      local marks = { stars = row.rating or 0, label = row.colorNameForLabel, flag = row.pickStatus or 0 }
      sights[photo] = { path = row.path, marks = marks, edited = row.isCropped or row.isExported }
      if not lists.has(claims.COLOURS, marks.label) then colourless[#colourless + 1] = photo end
    end
  end
  -- A label that is not in the active set has no colour, and is the photographer's all the same.
  local texts = #colourless > 0 and catalog:batchGetFormattedMetadata(colourless, { "label" })
  for _, photo in ipairs(colourless) do
    local sight, text = sights[photo], (texts[photo] or {}).label or ""
    sight.is_colourless = lists.has(claims.COLOURS, text:lower()) -- a sidecar's "Green", under a set that says "Grün"
    sight.marks.label = sight.is_colourless and text:lower() or text
  end
  return sights
end

function reading.inspect(photos)
  local sights, items = reading.look(photos), {}
  local fields = LrApplication.activeCatalog():batchGetPropertyForPlugin(photos, _PLUGIN.id, { "memory" })
  for _, photo in ipairs(photos) do
    local item = sights[photo]
    if item and not item.photo then
      items[#items + 1], item.photo, item.memory = item, photo, (fields[photo] or {}).memory
    end
  end
  return items
end

return reading
