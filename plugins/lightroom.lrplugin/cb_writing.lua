-- Writes marks, keywords, the plugin's fields and its collections to Lightroom's catalog.
local LrApplication = import "LrApplication"
local LrDialogs = import "LrDialogs"
local claims = require "cb_claims"
local json = require "cb_json"
local lists = require "cb_lists"
local ownership = require "cb_ownership"
local reading = require "cb_reading"

local writing = {}

local SET, MOMENTS, BEST, HIDDEN = "Cullbridge", "Moments", "Best of Each Stack", "Keepers Inside Stacks"
local COLLECTIONS = { keep = "Keep", maybe = "Maybe", spare = "Spare", reject = "Reject" }
local MAX_SEARCHABLE = 500 -- bytes

local function check(outcome)
  if outcome ~= "executed" then error("Lightroom's catalog is busy, so Cullbridge could not write. Try again.", 0) end
end

function writing.gate(work)
  local catalog = LrApplication.activeCatalog()
  check(catalog:withWriteAccessDo("Cullbridge", function() work(catalog) end, { timeout = 10 }))
end

-- Lightroom gives nil when it will not make a keyword, as when the name is taken in another letter case.
local function namesake(name, parent)
  for _, other in ipairs(parent and parent:getChildren() or LrApplication.activeCatalog():getKeywords()) do
    if other:getName():lower() == name:lower() then return other end
  end
  error("Lightroom could not make the keyword " .. name, 0)
end

-- By path, for a set of them. A keyword cannot be a parent until the gate that made it has closed.
local function keywords_at(paths, exported)
  if not next(paths) then return {} end
  local names, above, parents, made = {}, {}, {}, {}
  for path in pairs(paths) do
    local parent, name = path:match("^(.+)|([^|]+)$")
    names[path], above[path] = name or path, parent
    if parent then parents[parent] = true end
  end
  parents = keywords_at(parents)
  writing.gate(function(catalog)
    for path, name in pairs(names) do
      made[path] = catalog:createKeyword(name, {}, exported == true, parents[above[path]], true)
    end
  end)
  for path, name in pairs(names) do made[path] = made[path] or namesake(name, parents[above[path]]) end
  return made
end

local function write_marks(photo, set)
  if set.stars then photo:setRawMetadata("rating", set.stars > 0 and set.stars or nil) end
  if set.flag then photo:setRawMetadata("pickStatus", set.flag) end
  local colour = set.label == "" and "none" or set.label
  if colour == "none" or lists.has(claims.COLOURS, colour) then
    photo:setRawMetadata("colorNameForLabel", colour)
  elseif set.label then
    photo:setRawMetadata("label", set.label)
  end
end

local function write_fields(item)
  local photo, verdict = item.photo, item.records.verdict
  photo:setPropertyForPlugin(_PLUGIN, "memory", item.memory)
  if json.encode(verdict) == json.encode(item.was) then return end
  local reasons = verdict and verdict.reasons
  if reasons and #reasons > MAX_SEARCHABLE then
    reasons = reasons:sub(1, MAX_SEARCHABLE):gsub("[\192-\255][\128-\191]*$", "") -- no half of a letter
  end
  photo:setPropertyForPlugin(_PLUGIN, "reasons", reasons)
  photo:setPropertyForPlugin(_PLUGIN, "rank", verdict and string.format("%d of %d", verdict.rank, verdict.size))
  photo:setPropertyForPlugin(_PLUGIN, "moments", verdict and verdict.moments and table.concat(verdict.moments, ", "))
  for _, field in ipairs { "bucket", "score", "stack" } do
    photo:setPropertyForPlugin(_PLUGIN, field, verdict and verdict[field])
  end
end

-- A moment's collection is named by a path, as it lies in a set of its own.
local function collections_of(verdict)
  if not verdict then return {} end
  local names = { COLLECTIONS[verdict.shown], (verdict.rank == 1 or verdict.shown == "keep") and BEST or nil }
  names[#names + 1] = verdict.shown == "keep" and verdict.is_under and HIDDEN or nil
  for _, moment in ipairs(verdict.shown ~= "reject" and verdict.moments or {}) do
    names[#names + 1] = MOMENTS .. "|" .. moment:gsub("^%l", string.upper)
  end
  return names
end

-- By collection name, the photos to add and to remove.
local function moves(items)
  local result = {}
  for _, item in ipairs(items) do
    local was, now = collections_of(item.was), collections_of(item.records.verdict)
    for move, names in pairs { add = lists.lacking(now, was), remove = lists.lacking(was, now) } do
      for _, name in ipairs(names) do
        result[name] = result[name] or { add = {}, remove = {} }
        table.insert(result[name][move], item.photo)
      end
    end
  end
  return result
end

-- A collection set cannot be used until the gate that made it has closed.
local function set_named(name)
  local parent = name ~= SET and set_named(SET) or nil
  for _, set in ipairs((parent or LrApplication.activeCatalog()):getChildCollectionSets()) do
    if set:getName() == name then return set end
  end
  local made
  writing.gate(function(catalog) made = catalog:createCollectionSet(name, parent, true) end)
  return made
end

-- Fills one of our collections with just these photos, and gives it.
function writing.collect(name, photos)
  local set, collection = set_named(SET), nil
  writing.gate(function(catalog)
    collection = catalog:createCollection(name, set, true)
    collection:removeAllPhotos()
    collection:addPhotos(photos)
  end)
  return collection
end

function writing.add_keywords(by_photo)
  local paths = {}
  for _, list in pairs(by_photo) do
    for _, path in ipairs(list) do paths[path] = true end
  end
  local keywords = keywords_at(paths, true)
  writing.gate(function()
    for photo, list in pairs(by_photo) do
      for _, path in ipairs(list) do photo:addKeyword(keywords[path]) end
    end
  end)
end

function writing.commit(items)
  local paths, marked, moved = {}, {}, moves(items)
  for _, item in ipairs(items) do
    for _, list in ipairs { item.add, item.remove } do
      for _, path in ipairs(list) do paths[path] = true end
    end
    if next(item.set) then marked[#marked + 1] = item.photo end
  end
  if not (next(moved) or next(paths) or next(marked)) then -- then nothing is added to the photographer's undo history
    local function write() for _, item in ipairs(items) do write_fields(item) end end
    return check(LrApplication.activeCatalog():withPrivateWriteAccessDo(write, { timeout = 10 }))
  end
  local keywords, sets = keywords_at(paths), {}
  for path, move in pairs(moved) do
    local set, name = path:match("^(.-)|(.*)$")
    sets[set or SET] = sets[set or SET] or set_named(set or SET)
    move.set, move.name = sets[set or SET], name or path
  end
  writing.gate(function(catalog)
    local now = #marked > 0 and reading.look(marked) or {} -- the gate may have taken seconds to open
    for _, item in ipairs(items) do
      if now[item.photo] then ownership.give_way(item, now[item.photo].marks) end
      write_marks(item.photo, item.set)
      write_fields(item)
      for _, path in ipairs(item.add) do item.photo:addKeyword(keywords[path]) end
      for _, path in ipairs(item.remove) do item.photo:removeKeyword(keywords[path]) end
    end
    for _, move in pairs(moved) do
      local collection = catalog:createCollection(move.name, move.set, true)
      if #move.add > 0 then collection:addPhotos(move.add) end
      if #move.remove > 0 then collection:removePhotos(move.remove) end
    end
  end)
  if moved[HIDDEN] and #moved[HIDDEN].add > 0 then
    LrDialogs.showBezel("A collapsed stack would hide some keepers. See the collection " .. HIDDEN .. ".", 6)
  end
end

return writing
