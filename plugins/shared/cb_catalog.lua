-- Keeps the editor's catalog in step with the sidecars, and the daemon in step with the catalog.
--
-- `editor` is the one table that differs between the plugins:
--   name, blank             "darktable" or "lightroom"; each mark's value on a photo that has none
--   read(path), request(url, authorization, body), execute(command), sleep(seconds), pcall(f)
--   tell(text, is_fault), progress(title), get(key), set(key, text)
--   in_view()               the photos that the photographer may be rating
--   fingerprints(photos)    by photo, a text that changes with its marks
--   inspect(photos)         {photo, path, marks, memory} for each, without virtual copies and videos
--   commit(items)           writes each item's `set`, `add`, `remove` and `memory`
--   find(paths)             by path, the photos that the catalog has
--   within(folder)          the catalog's photos in and below a folder
--   import(paths)           adds files, and gives their photos
--   arrange()               optional: called after the last commit of a pass
local json = require "cb_json"
local ownership = require "cb_ownership"
local sidecar = require "cb_sidecar"

local BATCH = 100 -- photos between pauses, in which the editor does its own work

local Catalog = {}
Catalog.__index = Catalog

function Catalog.new(editor, client)
  local catalog = setmetatable({ editor = editor, client = client }, Catalog)
  catalog:forget()
  return catalog
end

-- `seen` has the fingerprint of each photo looked at in this session, and `known` lists those that we keep track of.
function Catalog:forget()
  self.seen, self.known, self.is_known, self.by_capture = {}, {}, {}, {}
end

function Catalog.slice(list, from, count)
  local part = {}
  for index = from, math.min(from + count - 1, #list) do part[#part + 1] = list[index] end
  return part
end

local function lacking(list, other)
  local result = {}
  for _, item in ipairs(list) do
    if not sidecar.has(other, item) then result[#result + 1] = item end
  end
  return result
end

-- Fills in what commit needs. Gives whether there is anything to write.
function Catalog:decide(item, options)
  local said, newer = sidecar.read(self.editor, item.path)
  if newer then
    error("A newer Cullbridge wrote these sidecars. Run: cullbridge plugin install " .. self.editor.name, 0)
  end
  local verdict = said and said.bucket and said or nil
  local memory = json.decode(item.memory or "") or {}
  item.verdict, item.records, item.was = verdict, memory, memory.verdict
  item.set = ownership.settle(self.editor, item.marks, memory, verdict, options.undo)
  item.add, item.remove = {}, {}
  if said or options.undo then
    local had, wanted = memory.keywords or {}, said and said.keywords or {}
    item.add, item.remove, memory.keywords = lacking(wanted, had), lacking(had, wanted), wanted
    memory.verdict = verdict and {
      bucket = verdict.bucket, score = verdict.score, reasons = verdict.reasons, capture = verdict.photo,
      stack = verdict.stack, rank = verdict.rank, size = verdict.size,
      shown = ownership.bucket(self.editor, memory, verdict),
    }
  end
  item.tracked = said or item.memory or options.report and ownership.theirs(self.editor, memory)
  local before = item.memory
  item.memory = json.encode(memory)
  return item.tracked and (item.memory ~= before or next(item.set) ~= nil)
end

function Catalog:report(items)
  local rows, told = {}, {}
  for _, item in ipairs(items) do
    local row = item.tracked and ownership.marks(self.editor, item.records, { "untold" })
    if row then
      row.path = item.path
      rows[#rows + 1], told[#told + 1] = row, item
    end
  end
  if #rows == 0 then return true end
  local status = self.client:try("corrections", { photos = rows })
  if not status or status >= 300 then return false end
  for _, item in ipairs(told) do
    for field in pairs(self.editor.blank) do
      if item.records[field].owner == "untold" then item.records[field].owner = "theirs" end
    end
    item.set, item.add, item.remove, item.was = {}, {}, {}, item.records.verdict
    item.memory = json.encode(item.records)
  end
  self.editor.commit(told)
  return true
end

function Catalog:sync_batch(photos, options)
  local prints = self.editor.fingerprints(photos) -- first, so that a change made meanwhile is noticed later
  local items, changed = self.editor.inspect(photos), {}
  for _, item in ipairs(items) do
    if self:decide(item, options) then changed[#changed + 1] = item end
  end
  if #changed > 0 then self.editor.commit(changed) end
  if not self:report(items) then self.untold = true end
  for _, photo in ipairs(photos) do self.seen[photo] = prints[photo] or "" end
  for _, item in ipairs(items) do
    if item.tracked and not self.is_known[item.photo] then
      self.known[#self.known + 1], self.is_known[item.photo] = item.photo, true
    end
    if item.verdict then
      self.by_capture[item.verdict.photo] = self.by_capture[item.verdict.photo] or {}
      self.by_capture[item.verdict.photo][item.path] = item.photo
    end
    if next(item.set) then self.seen[item.photo] = "" end
  end
  return items
end

-- Runs `work` once no other task is changing the catalog.
function Catalog:exclusively(work)
  while self.busy do self.editor.sleep(0.05) end
  self.busy = true
  local ok, result = self.editor.pcall(work)
  self.busy = false
  if not ok then error(result, 0) end
  return result
end

-- Applies the photos' sidecars and reports the photographer's marks. Gives an item for each photo.
-- Options: `report` the marks of photos without a verdict too; `undo`; a `progress` bar, which can cancel.
function Catalog:sync(photos, options)
  options = options or {}
  local all, progress = {}, options.progress
  for from = 1, #photos, BATCH do
    local items = self:exclusively(function() return self:sync_batch(Catalog.slice(photos, from, BATCH), options) end)
    for _, item in ipairs(items) do all[#all + 1] = item end
    if progress then progress.update(math.min(from + BATCH - 1, #photos), #photos) end
    if progress and progress.cancelled() then break end
    self.editor.sleep(0.001)
  end
  if self.editor.arrange then self:exclusively(self.editor.arrange) end
  return all
end

return Catalog
