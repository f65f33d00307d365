-- Adds culled photos to Lightroom's catalog. This is the one moment at which a plugin can stack them.
local LrApplication = import "LrApplication"
local LrFileUtils = import "LrFileUtils"
local LrPathUtils = import "LrPathUtils"
local LrTasks = import "LrTasks"
local config = require "cb_config"
local sidecar = require "cb_sidecar"
local stacks = require "cb_stacks"
local writing = require "cb_writing"

local importing = {}

local tops = {} -- by folder and stack, the member on top, so that later frames of a live stack can join it

-- Lightroom attaches a JPEG to the RAW of its name by itself.
local function has_raw_twin(path)
  local stem, _, extension = sidecar.split(path)
  if extension ~= "jpg" and extension ~= "jpeg" then return false end
  for _, raw in ipairs(config.twins) do
    if LrFileUtils.exists(stem .. "." .. raw) or LrFileUtils.exists(stem .. "." .. raw:upper()) then return true end
  end
  return false
end

local function is_keeper(verdict)
  local stars, flag = verdict.claims.stars, verdict.claims.flag
  return verdict.bucket == "keep" or stars ~= nil and stars.value >= 4 or flag ~= nil and flag.value == 1
end

-- A stack cannot span folders.
local function gather(editor, paths)
  local catalog, members, keys = LrApplication.activeCatalog(), {}, {}
  for count, path in ipairs(paths) do
    local verdict = sidecar.read(editor, path)
    if verdict and verdict.bucket and not catalog:findPhotoByPath(path) and not has_raw_twin(path) then
      local key = LrPathUtils.parent(path) .. "\n" .. verdict.stack
      if not members[key] then members[key], keys[#keys + 1] = {}, key end
      table.insert(members[key], {
        path = path, capture = verdict.photo, rank = verdict.rank, keeper = is_keeper(verdict),
        raw = select(2, sidecar.split(path)) == "raw",
      })
    end
    if count % 100 == 0 then LrTasks.yield() end
  end
  return members, keys
end

local function add(member, beside, position)
  return LrTasks.pcall(writing.gate, function(catalog)
    member.photo = catalog:addPhoto(member.path, beside and beside.photo, beside and position)
  end)
end

-- Gives whether the member was added, and keeps `tops` current.
local function add_leader(key, member)
  local top = tops[key]
  if top and top.keeper and member.keeper and top.capture ~= member.capture then return add(member) end
  local above = not top or not top.keeper and (member.keeper or member.rank <= top.rank)
  -- The photo on top may have left the catalog since.
  local added = add(member, top, above and "above" or "below") or top and add(member)
  if added and above then tops[key] = member end
  return added
end

function importing.add(editor, paths, progress)
  local members, keys = gather(editor, paths)
  local photos, refused = {}, {}
  for count, key in ipairs(keys) do
    for _, group in ipairs(stacks.arrange(members[key])) do
      local last
      for _, member in ipairs(group) do
        local added
        if last then added = add(member, last, "below") else added = add_leader(key, member) end
        if added then photos[#photos + 1], last = member.photo, member else refused[#refused + 1] = member.path end
      end
    end
    if progress then progress.update(count, #keys) end
    if progress and progress.cancelled() then break end
  end
  if #refused > 0 then
    local text = string.format("Lightroom could not import %d files, the first being %s", #refused, refused[1])
    editor.tell(text, progress and true)
  end
  return photos
end

return importing
