-- An image's stars and labels.
local dt = require "darktable"
local claims = require "cb_claims"
local collection = require "cb_collection"
local ownership = require "cb_ownership"
local window = require "cb_window"

local marks = {}

local RATINGS = { [0] = "zero", "one", "two", "three", "four", "five", [-1] = "reject" }

function marks.of(image)
  local colours = {}
  for _, colour in ipairs(claims.COLOURS) do
    if image[colour] then colours[#colours + 1] = colour end
  end
  return { stars = image.rating, label = table.concat(colours, ",") }
end

-- Each change is {image, member, value, former value}, where `member` is a colour or "rating". The label goes first,
-- since darktable 4.2 saves its sidecar after a new rating but not after a label.
local function changes_of(item)
  local image, changes = next(item.set) and dt.database.get_image(item.photo), {}
  if not image then return changes end
  local now = marks.of(image)
  ownership.give_way(item, now)
  for _, colour in ipairs(item.set.label and claims.COLOURS or {}) do
    local wanted = claims.has_colour(item.set.label, colour)
    local had = claims.has_colour(now.label, colour)
    if had ~= wanted then changes[#changes + 1] = { image, colour, wanted, had } end
  end
  if item.set.stars then changes[#changes + 1] = { image, "rating", math.tointeger(item.set.stars), now.stars } end
  return changes
end

-- Setting a mark from Lua costs a pass over every module of the window. darktable's own keys make one pass for a whole
-- selection, so they are used while the collection is empty and nothing but our selection can be hit.
local function set_together(changes)
  local lists = {}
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
  -- Ctrl+Z must not take these back, as the old marks would pass for the photographer's. darktable forgets what it can
  -- undo when asked for another view, and it refuses the slideshow of an empty collection.
  dt.gui.current_view(dt.gui.views.slideshow)
  collection.announce()
end

-- Writes each item's `set`. It calls `written` with each item in the same turn of the window, so that darktable cannot
-- close between a mark and our memory of it: the mark would then pass for the photographer's.
function marks.write(items, written)
  local count, changes, last_of = 0, {}, {}
  for _, item in ipairs(items) do count = count + (item.set.stars and 1 or 0) + (item.set.label and 1 or 0) end
  collection.expect(count)
  for _, item in ipairs(items) do
    local own = changes_of(item)
    table.move(own, 1, #own, #changes + 1, changes)
    if #own > 0 then last_of[own[#own]] = item else written(item) end
  end
  local function set_one(change)
    local image, member, value, former = table.unpack(change)
    if image[member] == former then image[member] = value end
    if last_of[change] then written(last_of[change]) end
  end
  if #changes > 0 and window.can_press_keys and collection.is_aside() then
    window.run(function()
      if not collection.is_aside() then return end
      set_together(changes)
      for _, change in ipairs(changes) do set_one(change) end -- whatever the keys have missed
      changes = {}
    end)
  end
  window.each(changes, set_one, function() collection.expect(0) end)
end

return marks
