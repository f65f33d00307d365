-- darktable lists its whole collection anew each time that Lua rates, labels or imports an image.
local dt = require "darktable"
local json = require "cb_json"
local window = require "cb_window"

-- darktable leaves the tags under its own name out of exports.
local collection = { TAGS = "darktable|cullbridge|" }

local NOTICE = "Cullbridge is at work"
local FEW_CHANGES, TOLERABLE_ROWS = 40, 120000 -- listing that many takes about a second
local ROWS_A_CHANGE = 500 -- what a change costs even with nothing on show
local QUIET_TICKS, TICK = 6, 250 -- milliseconds
local LONGEST_RULE = 255 -- darktable cuts longer ones short

local quiet -- ticks since the last change; nil while the photographer's collection is on show
local before_filter -- the photographer's rules, while a moment or a search is on show

local function saved_state() return json.decode(dt.preferences.read("cullbridge", "collection", "string")) end
local function save_state(state) dt.preferences.write("cullbridge", "collection", "string", json.encode(state)) end

local function rule_of(property, value)
  return { mode = "DT_LIB_COLLECT_MODE_AND", item = "DT_COLLECTION_PROP_" .. property, data = value }
end

local function shows_notice()
  return dt.preferences.read("darktable", "plugins/lighttable/collect/string0", "string") == NOTICE
end

local function show(rules)
  window.stop_if_closing()
  local made = {}
  for index, rule in ipairs(rules) do
    made[index] = dt.gui.libs.collect.new_rule()
    made[index].mode, made[index].item, made[index].data = rule.mode, rule.item, rule.data
  end
  dt.gui.libs.collect.filter(made)
end

-- The rules as plain values, or nothing if they could not be put back as they are.
local function shown_rules()
  local rules = {}
  for index, rule in ipairs(dt.gui.libs.collect.filter()) do
    local named, item = pcall(function() return rule.item end) -- Lua has no name for some kinds of rule
    if not named or #rule.data >= LONGEST_RULE then return nil end
    rules[index] = { mode = rule.mode, item = item, data = rule.data }
  end
  return rules
end

-- Also at the start, in case darktable was closed while the notice was up. Gives whether it was still up.
function collection.restore()
  local saved = saved_state()
  if not saved or quiet and quiet < QUIET_TICKS then return false end -- work may have begun before the start
  local was_up = shows_notice()
  if was_up then show(saved.rules) end
  if saved.timeline then dt.gui.libs.timeline.visible = true end
  dt.preferences.write("cullbridge", "collection", "string", "")
  return was_up
end

local function restore_when_quiet(selection, place)
  while quiet < QUIET_TICKS do
    dt.control.sleep(TICK)
    if dt.control.ending then return end
    quiet = quiet + 1
  end
  if collection.restore() then
    pcall(dt.gui.selection, selection) -- one of them may have been removed
    if place then pcall(dt.gui.views.lighttable.set_image_visible, place) end
  end
  quiet = nil
end

function collection.announce()
  dt.print(NOTICE .. ". Your photos will be back in a moment.")
end

-- Is the empty collection on show, with no image under the mouse or open?
function collection.is_aside()
  return quiet and shows_notice() and dt.gui.current_view().id == "lighttable" and #dt.collection == 0
    and #dt.gui.action_images == 0
end

-- At once, or when our work is done.
local function show_soon(rules)
  local saved = saved_state()
  if quiet and saved and shows_notice() then return save_state { rules = rules, timeline = saved.timeline } end
  show(rules)
end

function collection.show_folder(folder)
  if #folder + 1 < LONGEST_RULE then show_soon { rule_of("FOLDERS", folder .. "*") } end
end

-- Shows one of our tags, until `leave_filter`.
function collection.filter(tag)
  local rules = (quiet and saved_state() or {}).rules or shown_rules()
  if not (rules and rules[1].data:find(collection.TAGS, 1, true)) then before_filter = rules end
  show_soon { rule_of("TAG", tag) }
end

function collection.leave_filter()
  if before_filter then show_soon(before_filter) end
  before_filter = nil
end

-- Call it before this many changes, and now and then while they go on. With a wedding on show they would take a
-- quarter of an hour, so an empty collection is shown meanwhile.
function collection.expect(changes)
  if quiet then quiet = 0 end
  if quiet or changes < FEW_CHANGES or changes * (#dt.collection + ROWS_A_CHANGE) < TOLERABLE_ROWS then return end
  if dt.control.ending or dt.gui.current_view().id ~= "lighttable" then return end
  local rules, selection, place = shown_rules(), dt.gui.selection(), dt.gui.action_images[1]
  local timeline = dt.gui.libs.timeline.visible
  if quiet or not rules then return end -- another task may have had its turn during those calls
  quiet = 0
  save_state { rules = rules, timeline = timeline }
  dt.gui.libs.timeline.visible = false -- it counts the whole library again after each change
  show { rule_of("FILMROLL", NOTICE) }
  dt.control.dispatch(restore_when_quiet, selection, place)
  collection.announce()
end

return collection
