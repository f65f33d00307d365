-- darktable gives a collapsed group's rating and labels to every photo in it, also to the rejects that it hides. They
-- were meant for the photo on show, so the others get their own back.
local dt = require "darktable"
local claims = require "cb_claims"
local files = require "cb_files"
local groups = require "cb_groups"
local json = require "cb_json"
local lists = require "cb_lists"
local marks = require "cb_marks"
local memory = require "cb_memory"

local collapsed = {}

-- The ids that the photographer has pointed at or selected, during this round of the background task and the last.
local recent, former, pointed, selected = {}, {}, nil, {}

local function is_on()
  return dt.preferences.read("darktable", "ui_last/grouping", "bool")
end

function collapsed.point_at(image)
  if pointed then recent[pointed] = true end
  pointed = image and files.id(image)
end

-- This selection leaves out what a collapsed group hides.
local function read_selection()
  local ids = {}
  for _, image in ipairs(is_on() and dt.gui.selection() or {}) do ids[files.id(image)] = true end
  selected = ids
end

function collapsed.selection_changed()
  for id in pairs(selected) do recent[id] = true end
  read_selection()
end

function collapsed.next_round()
  recent, former = {}, recent
end

local function describe(file)
  local records = json.decode(memory.get(file).text) or {}
  if not (records.stars and records.label) then return nil end
  local member = { photo = file.id, marks = marks.of(file.image), capture = file.stem, set = {} }
  member.was = { stars = records.stars.value, label = records.label.value }
  member.changed = member.marks.stars ~= member.was.stars or member.marks.label ~= member.was.label
  return member
end

local function is_touched(id)
  return id == pointed or selected[id] or recent[id] or former[id]
end

-- Does `other` show what has changed on `member`?
local function shares(field, member, other)
  if field == "stars" then return other.marks.stars == member.marks.stars end
  for _, colour in ipairs(claims.COLOURS) do
    local has = claims.has_colour(member.marks.label, colour)
    if has ~= claims.has_colour(member.was.label, colour) and has ~= claims.has_colour(other.marks.label, colour) then
      return false
    end
  end
  return true
end

-- A mark has spread if a photo in hand shares it, or else the whole group. A filter can keep it from some members.
local function has_spread(field, member, members)
  if member.marks[field] == member.was[field] then return false end
  local all = true
  for _, other in ipairs(members) do
    local shared = shares(field, member, other)
    if shared and is_touched(other.photo) then return true end
    all = all and shared
  end
  return all
end

local function take_back_in(group, items)
  local members, shown = {}, {}
  for _, file in ipairs(group) do members[#members + 1] = describe(file) end
  for _, member in ipairs(members) do
    if is_touched(member.photo) then shown[member.capture] = true end
  end
  if not next(shown) then shown[group.leader.stem] = true end
  for _, member in ipairs(members) do
    for field, was in pairs(shown[member.capture] and {} or member.was) do
      if has_spread(field, member, members) then member.set[field] = was end
    end
    if next(member.set) then items[#items + 1] = member end
  end
end

-- Looks at the groups of these images. Gives, by id, the fields that it put back.
function collapsed.take_back(ids)
  local leaders, items, fields = {}, {}, {}
  for _, id in ipairs(is_on() and ids or {}) do
    local file = files.get(id)
    local member = file and describe(file)
    if member and member.changed then
      local group = files.group(file)
      leaders[group.leader] = groups.is_ours(group) and group or nil
    end
  end
  if next(leaders) then read_selection() end -- collapsing a group changes it without an event
  for _, group in pairs(leaders) do take_back_in(group, items) end
  marks.write(items, function(item) fields[item.photo] = lists.keys(item.set) end)
  if #items > 0 then dt.print("Cullbridge: the photos hidden in the group keep their own marks.") end
  return fields
end

return collapsed
