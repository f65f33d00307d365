-- Adds culled photos to Lightroom's catalog. This is the one moment at which a plugin can stack them. It can never
-- take one out again, so maybes, of which many become keepers, go beneath no other photo.
local LrApplication = import "LrApplication"
local LrFileUtils = import "LrFileUtils"
local LrPathUtils = import "LrPathUtils"
local LrTasks = import "LrTasks"
local lists = require "cb_lists"
local ownership = require "cb_ownership"
local paths = require "cb_paths"
local sidecar = require "cb_sidecar"
local stacks = require "cb_stacks"
local writing = require "cb_writing"

local importing = {}

local STACKS_A_TURN = 20 -- the photographer cannot rate while a gate is open

local tops = {} -- by folder and stack, the member on top, so that later frames of a live stack can join it

-- Lightroom attaches a JPEG to the RAW of its name by itself. `listed` keeps each folder's RAWs.
local function has_raw_twin(path, listed)
  local stem, _, extension = paths.split(path)
  if extension ~= "jpg" and extension ~= "jpeg" then return false end
  local folder = LrPathUtils.parent(path)
  if not listed[folder] and LrFileUtils.exists(folder) then
    listed[folder] = {}
    for file in LrFileUtils.files(folder) do
      local other, kind, ending = paths.split(file)
      if kind == "raw" or ending == "dng" then listed[folder][other] = true end
    end
  end
  return (listed[folder] or {})[stem]
end

-- A stack cannot span folders.
local function gather(editor, files)
  local catalog, members, keys, listed, folders = LrApplication.activeCatalog(), {}, {}, {}, {}
  for count, path in ipairs(files) do
    local verdict = not has_raw_twin(path, listed) and sidecar.read(editor, path, folders)
    if verdict and verdict.bucket and not catalog:findPhotoByPath(path) then
      local key = LrPathUtils.parent(path) .. "\n" .. verdict.stack
      if not members[key] then members[key], keys[#keys + 1] = {}, key end
      local bucket = ownership.bucket_on_import(editor, verdict)
      table.insert(members[key], {
        path = path, capture = verdict.photo, rank = verdict.rank, raw = select(2, paths.split(path)) == "raw",
        bucket = bucket, leads = bucket == "keep" or bucket == "maybe",
      })
    end
    if count % 100 == 0 then LrTasks.yield() end
  end
  return members, keys
end

-- The member that a group's leader is stacked with, if any; where; and the key, if it is then on top.
local function place(key, leader)
  local top = tops[key]
  if top then top.photo = LrApplication.activeCatalog():findPhotoByPath(top.path) end -- it may have left the catalog
  if not (top and top.photo) then return nil, nil, key end
  local above = top.bucket ~= "keep" and (leader.bucket == "keep" or leader.rank <= top.rank)
  if leader.leads and not above and top.capture ~= leader.capture then return nil end
  return top, above and "above" or "below", above and key
end

-- A photo cannot be stacked on until the gate that added it has closed, so each gate adds one member of every group.
local function add_stacks(members, keys, photos, refused)
  local groups = {}
  for _, key in ipairs(keys) do
    for index, group in ipairs(stacks.arrange(members[key])) do
      if index == 1 then -- the others stand alone
        group.beside, group.position, group.top_of = place(key, group[1])
      end
      groups[#groups + 1] = group
    end
  end
  while #groups > 0 do
    writing.gate(function(catalog)
      for _, group in ipairs(groups) do
        local beside = group.beside and group.beside.photo
        local added, photo = LrTasks.pcall(catalog.addPhoto, catalog, group[1].path, beside, group.position)
        group[1].photo = added and photo
      end
    end)
    local unfinished = {}
    for _, group in ipairs(groups) do
      local member = table.remove(group, 1)
      if member.photo then
        photos[#photos + 1], group.beside, group.position = member.photo, member, "below"
        if group.top_of then tops[group.top_of], group.top_of = member, nil end
      else
        refused[#refused + 1] = member.path
      end
      if #group > 0 then unfinished[#unfinished + 1] = group end
    end
    groups = unfinished
  end
end

function importing.add(editor, files, progress)
  local members, keys = gather(editor, files)
  local photos, refused = {}, {}
  for from = 1, #keys, STACKS_A_TURN do
    add_stacks(members, lists.slice(keys, from, STACKS_A_TURN), photos, refused)
    if progress then progress.update(from, #keys) end
    if progress and progress.cancelled() then break end
  end
  if #refused > 0 then
    local text = string.format("Lightroom could not import %d of the files, such as %s", #refused, refused[1])
    editor.tell(text, progress and true)
  end
  return photos
end

return importing
