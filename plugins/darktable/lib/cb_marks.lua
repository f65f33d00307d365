-- An image's stars and labels.
local dt = require "darktable"
local claims = require "cb_claims"
local collection = require "cb_collection"
local ownership = require "cb_ownership"
local window = require "cb_window"

local marks = {}

local RATINGS = { [0] = "zero", "one", "two", "three", "four", "five", [-1] = "reject" }

local function label_of(image)
  local colours = {}
  for _, colour in ipairs(claims.COLOURS) do
    if image[colour] then colours[#colours + 1] = colour end
  end
  return table.concat(colours, ",")
end

function marks.of(image) return { stars = image.rating, label = label_of(image) } end

-- Adds each as {image, member, value}, where `member` is a colour or "rating". The label goes first, since darktable
-- 4.2 saves its sidecar after a new rating but not after a label.
local function add_changes(item, changes)
  local image, set = dt.database.get_image(item.photo), item.set
  if not image then return changes end
  ownership.give_way(item, { stars = set.stars and image.rating, label = set.label and label_of(image) })
  for _, colour in ipairs(set.label and claims.COLOURS or {}) do
    local wanted = claims.has_colour(set.label, colour)
    if wanted ~= claims.has_colour(item.marks.label, colour) then changes[#changes + 1] = { image, colour, wanted } end
  end
  if set.stars then changes[#changes + 1] = { image, "rating", math.tointeger(set.stars) } end
  return changes
end

-- Setting a mark from Lua costs a pass over every module of the window. darktable's own keys make one pass for a whole
-- selection, so they are used while the collection is empty and nothing but our selection can be hit.
local function set_together(items)
  local changes, lists = {}, {}
  for _, item in ipairs(items) do add_changes(item, changes) end
  for _, change in ipairs(changes) do
    local key = change[2] .. tostring(change[3])
    lists[key] = lists[key] or { member = change[2], value = change[3], images = {} }
    table.insert(lists[key].images, change[1])
  end
  for _, list in pairs(lists) do
    dt.gui.selection(list.images)
    if list.member == "rating" then
      dt.gui.action("views/thumbtable/rating", 0, RATINGS[list.value], "", 1)
    else
      dt.gui.action("views/thumbtable/color label", 0, list.member, "", 1)
    end
  end
  dt.gui.selection {}
  for _, change in ipairs(changes) do -- whatever the keys have missed
    if change[1][change[2]] ~= change[3] then change[1][change[2]] = change[3] end
  end
  -- Ctrl+Z must not take these back, as the old marks would pass for the photographer's. darktable forgets what it can
  -- undo when asked for another view, and it refuses the slideshow of an empty collection.
  dt.gui.current_view(dt.gui.views.slideshow)
  collection.announce()
end

-- Writes each item's `set`. It calls `written` with each item in the same turn of the window, so that darktable cannot
-- close between a mark and our memory of it: the mark would then pass for the photographer's.
function marks.write(items, written)
  local count, marked = 0, {}
  for _, item in ipairs(items) do
    count = count + (item.set.stars and 1 or 0) + (item.set.label and 1 or 0)
    if next(item.set) then marked[#marked + 1] = item else written(item) end
  end
  collection.expect(count)
  if #marked > 0 and window.can_press_keys and collection.is_aside() then
    window.run(function()
      if not collection.is_aside() then return end
      set_together(marked)
      for _, item in ipairs(marked) do written(item) end
      marked = {}
    end)
  end
  window.each(marked, function(item)
    for _, change in ipairs(add_changes(item, {})) do change[1][change[2]] = change[3] end
    written(item)
  end, function() collection.expect(0) end)
end

return marks
