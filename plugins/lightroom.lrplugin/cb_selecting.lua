-- Selects the photos of a stack, so that the photographer can stack them in Lightroom too.
local LrApplication = import "LrApplication"
local LrPathUtils = import "LrPathUtils"
local LrTasks = import "LrTasks"
local lists = require "cb_lists"

local selecting = {}

local TRIES, SECONDS_A_TRY = 10, 0.2 -- the grid takes a moment to fill

-- Gives the best photo, all of them, and their folders.
local function members(editor, catalog, photo, stack)
  local search = { criteria = "sdktext:" .. _PLUGIN.id .. ".stack", operation = "all", value = stack }
  local found = catalog:findPhotos { searchDesc = search } -- also those whose stack merely contains this text
  local fields = catalog:batchGetPropertyForPlugin(found, _PLUGIN.id, { "stack", "rank" })
  local masters, best, photos, folders = editor.look(found), photo, {}, {} -- a virtual copy inherits the fields
  for _, other in ipairs(found) do
    if masters[other] and fields[other].stack == stack then
      photos[#photos + 1] = other
      if (fields[other].rank or ""):find("^1 ") then best = other end
      local folder = LrPathUtils.parent(masters[other].path)
      if not lists.has(folders, folder) then folders[#folders + 1] = folder end
    end
  end
  for index, path in ipairs(folders) do folders[index] = catalog:getFolderByPath(path) end
  return best, photos, folders
end

-- Lightroom selects only what the grid shows. Gives how many were left out.
local function select(catalog, best, photos)
  local missing
  for _ = 1, TRIES do
    catalog:setSelectedPhotos(best, photos)
    LrTasks.sleep(SECONDS_A_TRY)
    missing = #lists.lacking(photos, catalog:getTargetPhoto() and catalog:getTargetPhotos() or {})
    if missing == 0 then break end
  end
  return missing
end

-- It goes to the photos' folder, since a stack made in a collection would exist only there.
function selecting.stack(editor)
  local catalog = LrApplication.activeCatalog()
  local photo = catalog:getTargetPhoto()
  local stack = photo and photo:getPropertyForPlugin(_PLUGIN, "stack")
  if not stack then return editor.tell("Select a photo that has been culled.", true) end
  local best, photos, folders = members(editor, catalog, photo, stack)
  catalog:setActiveSources(folders)
  local missing, filter = select(catalog, best, photos), catalog:getCurrentViewFilter()
  if missing > 0 and (filter.filtersActive or filter.columnBrowserActive or filter.searchStringActive) then
    filter.filtersActive, filter.columnBrowserActive, filter.searchStringActive = false, false, false
    catalog:setViewFilter(filter)
    missing = select(catalog, best, photos)
  end
  if missing == 0 then return editor.tell("Press Ctrl+G (Cmd+G on a Mac) to stack them with the best on top.") end
  editor.tell(string.format("%d of the %d photos are hidden in a collapsed stack. Choose Photo > Stacking > "
    .. "Expand All Stacks, and try again.", missing, #photos), true)
end

return selecting
