-- Stacks as darktable's groups. A group that the photographer made or changed is left alone.
local dt = require "darktable"
local collection = require "cb_collection"
local json = require "cb_json"
local memory = require "cb_memory"
local sidecar = require "cb_sidecar"
local stacks = require "cb_stacks"
local window = require "cb_window"

local groups = {}

function groups.stem(image)
  return image.path .. "/" .. sidecar.split(image.filename)
end
local stem = groups.stem

-- Is the group as we left it? darktable itself adds a RAW or JPEG to its twin's group on import, and may make it lead.
function groups.is_ours(image)
  local leader, members = image.group_leader, image:get_group_members()
  local stems = { [stem(leader)] = true }
  for _, member in ipairs(members) do
    local noted = tonumber(memory.get(member).leader)
    if member.duplicate_index > 0 then return false end
    if noted and noted ~= leader.id then
      local former = memory.get(leader).leader == "" and dt.database.get_image(noted)
      if not (former and stem(former) == stem(leader)) then return false end
    end
    if noted then stems[stem(member)] = true end
  end
  for _, member in ipairs(members) do
    if not stems[stem(member)] then return false end
  end
  return true
end

-- The image, and the other files of its name in its group.
function groups.twins(image)
  local twins = {}
  for _, member in ipairs(image:get_group_members()) do
    if stem(member) == stem(image) then twins[#twins + 1] = member end
  end
  return twins
end

local function members_of(stack, judged)
  local members = {}
  for id in pairs(memory.ids(stack)) do
    local image = dt.database.get_image(id)
    local entry = image and memory.get(image)
    if entry and entry.stack == stack then
      local leader = image.group_leader.id
      if judged[leader] == nil then judged[leader] = groups.is_ours(image) end
      local verdict = (json.decode(entry.text) or {}).verdict
      if judged[leader] then
        members[#members + 1] = {
          image = image, path = image.path .. "/" .. image.filename, undone = not verdict,
          capture = verdict and verdict.capture or stem(image), rank = verdict and verdict.rank or math.huge,
          keeper = not verdict or verdict.shown == "keep", -- once undone, each capture stands alone again
          raw = select(2, sidecar.split(image.filename)) == "raw" or image.is_raw,
        }
      end
    end
  end
  return members
end

local function pause()
  collection.expect(0)
  dt.control.sleep(0)
end

-- Each move makes darktable save a sidecar or more, so only what is out of place moves.
local function regroup(group)
  local leader, wanted, moved = group[1].image, {}, false
  for _, member in ipairs(group) do wanted[member.image.id] = true end
  local stays = leader.group_leader.id == leader.id
  for _, member in ipairs(stays and leader:get_group_members() or {}) do stays = stays and wanted[member.id] end
  if not stays then leader:group_with() end
  for index = #group, 2, -1 do
    local image = group[index].image
    if image.group_leader.id ~= leader.id then
      image:group_with(leader)
      moved = true
    end
  end
  return moved or not stays
end

-- Regroups these stacks. All are judged before any moves, since a move changes the groups of others.
function groups.arrange(stack_ids)
  local wanted, judged, moved = {}, {}, nil
  for stack in pairs(stack_ids) do
    for _, group in ipairs(stacks.arrange(members_of(stack, judged))) do wanted[#wanted + 1] = group end
    if #wanted % 20 == 0 then pause() end
  end
  for count, group in ipairs(wanted) do
    if regroup(group) then moved = group[1].image end
    if count % 20 == 0 then pause() end
  end
  -- A new group shows only once the collection is listed again, which setting any label brings about.
  if moved then window.run(function() moved.red = moved.red end) end
  for _, group in ipairs(wanted) do
    for _, member in ipairs(group) do
      local entry, leader = memory.get(member.image), member.undone and "" or tostring(member.image.group_leader.id)
      local stack = member.undone and "" or entry.stack
      if entry.leader ~= leader then memory.put(member.image, stack, leader, entry.text) end
    end
  end
  memory.save()
end

return groups
