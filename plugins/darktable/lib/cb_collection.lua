-- darktable lists its whole collection anew each time that Lua rates, labels or imports an image.
local dt = require "darktable"

local collection = {}

local NOTICE = "Cullbridge is at work"
local FEW_CHANGES, TOLERABLE_ROWS = 40, 200000 -- listing that many takes about a second
local QUIET_TICKS, TICK = 6, 250 -- milliseconds
local LONGEST_RULE = 255 -- darktable cuts longer ones short

local quiet -- ticks since the last change; nil while the photographer's collection is on show

local function shows_notice()
  local rule = dt.gui.libs.collect.filter()[1]
  return rule and rule.data == NOTICE
end

local function restore_when_quiet(rules, selection, place)
  while quiet < QUIET_TICKS and not dt.control.ending do
    dt.control.sleep(TICK)
    quiet = quiet + 1
  end
  if shows_notice() then -- or the photographer has chosen another collection meanwhile
    dt.gui.libs.collect.filter(rules)
    if not dt.control.ending then
      pcall(dt.gui.selection, selection) -- one of them may have been removed
      if place then pcall(dt.gui.views.lighttable.set_image_visible, place) end
    end
  end
  quiet = nil
end

-- Call it after each such change. darktable's window answers one on its own thread, and reads what the next one frees:
-- 4.2 and 5.0 both crash after some ten thousand in a row. Reading the rules waits for that thread.
function collection.settle()
  dt.gui.libs.collect.filter()
  dt.control.sleep(1) -- the answer has a lower priority than our reading
  dt.gui.libs.collect.filter()
end

-- Call it before this many changes, and now and then while they go on. With a wedding on show they would take a
-- quarter of an hour, so an empty collection is shown meanwhile.
function collection.expect(changes)
  if quiet then quiet = 0 end
  if quiet or changes < FEW_CHANGES or changes * #dt.collection < TOLERABLE_ROWS then return end
  if dt.gui.current_view().id ~= "lighttable" then return end
  local collect = dt.gui.libs.collect
  local rules, notice = collect.filter(), collect.new_rule()
  for _, rule in ipairs(rules) do
    if #rule.data >= LONGEST_RULE then return end
  end
  local selection, place = dt.gui.selection(), dt.gui.action_images[1]
  notice.mode, notice.item, notice.data = "DT_LIB_COLLECT_MODE_AND", "DT_COLLECTION_PROP_FILMROLL", NOTICE
  collect.filter { notice }
  quiet = 0
  dt.control.dispatch(restore_when_quiet, rules, selection, place)
  dt.print(NOTICE .. ". Your photos will be back in a moment.")
end

return collection
