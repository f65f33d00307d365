-- Stacks as darktable's groups. A group that the photographer made or changed is left alone.
local dt = require "darktable"
local collection = require "cb_collection"
local files = require "cb_files"
local json = require "cb_json"
local memory = require "cb_memory"
local stacks = require "cb_stacks"
local window = require "cb_window"

local groups = {}

-- Is the group as we left it? darktable itself adds a RAW or JPEG to its twin's group on import, and may make it lead.
function groups.is_ours(members)
  local leader = members.leader
  local stems = { [leader.stem] = true }
  for _, member in ipairs(members) do
    local noted = tonumber(memory.get(member).leader)
    if member.is_duplicate then return false end
    if noted and noted ~= leader.id then
      local former = memory.get(leader).leader == "" and files.get(noted)
      if not (former and former.stem == leader.stem) then return false end
    end
    if noted then stems[member.stem] = true end
  end
  for _, member in ipairs(members) do
    if not stems[member.stem] then return false end
  end
  return true
end

-- `movable` has, by id, whether a file's group is ours.
local function members_of(stack, movable)
  local members = {}
  for id in pairs(memory.ids(stack)) do
    local file = files.get(id)
    local entry = file and memory.get(file)
    if entry and entry.stack == stack then
      if movable[id] == nil then
        local group = files.group(file)
        local is_ours = groups.is_ours(group)
        for _, member in ipairs(group) do movable[member.id] = is_ours end
      end
      local verdict = (json.decode(entry.text) or {}).verdict
      local bucket = verdict and verdict.shown or "keep" -- once undone, each capture stands alone again
      members[#members + 1] = movable[id] and {
        file = file, path = file.path, raw = file.is_raw, undone = not verdict, bucket = bucket,
        capture = verdict and verdict.capture or file.stem, rank = verdict and verdict.rank or math.huge,
        leads = bucket == "keep",
      } or nil
    end
  end
  return members
end

local function pause(count)
  if count % 20 ~= 0 then return end
  collection.expect(0)
  dt.control.sleep(0)
end

-- Each move makes darktable save a sidecar or more, so only what is out of place moves. Gives whether any did.
local function regroup(group)
  local leader, wanted = group[1].file, {}
  if not files.get(leader.id) then return false end -- it was removed meanwhile
  for _, member in ipairs(group) do wanted[member.file] = true end
  local members = files.group(leader)
  local stays = members.leader == leader
  for _, file in ipairs(members) do stays = stays and wanted[file] end
  for _, file in ipairs(stays and members or {}) do wanted[file] = nil end
  if not stays then leader.image:group_with() end
  for index = #group, 2, -1 do
    local file = group[index].file
    if wanted[file] and files.get(file.id) then file.image:group_with(leader.image) end
  end
  return next(wanted) ~= nil
end

-- Regroups these stacks. All are judged before any moves, since a move changes the groups of others.
function groups.arrange(stack_ids)
  local wanted, movable, moved = {}, {}, nil
  for count, stack in ipairs(stack_ids) do
    for _, group in ipairs(stacks.arrange(members_of(stack, movable))) do wanted[#wanted + 1] = group end
    pause(count)
  end
  for count, group in ipairs(wanted) do
    if regroup(group) then moved = group[1].file.image end
    for _, member in ipairs(group) do
      local entry, leader = memory.get(member.file), member.undone and "" or tostring(group[1].file.id)
      local stack = member.undone and "" or entry.stack
      if entry.leader ~= leader then memory.put(member.file, stack, leader, entry.text) end
    end
    pause(count)
  end
  -- A new group shows only once the collection is listed again, which setting any label brings about.
  if moved then window.run(function() moved.red = moved.red end) end
end

return groups
