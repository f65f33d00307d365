-- Keeps the editor's catalog in step with the sidecars, and the daemon in step with the catalog.
--
-- `editor` is the one table that differs between the plugins:
--   name, version, blank    "darktable" or "lightroom"; its version; each mark's value on a photo that has none
--   batch                   how many photos to take between pauses, in which the editor does its own work
--   read(path, max_bytes), request(url, authorization, body), execute(command), sleep(seconds), pcall(f)
--   tell(text, is_fault), progress(title), get(key), set(key, text)
--   in_view()               the few photos that the photographer may be rating, and any others that are on show
--   look(photos)            by photo, {path, marks, edited, edits, is_under}, without virtual copies and videos
--   recall(photos)          by photo, the `memory` that was last committed
--   prepare(photos)         optional: gives them with those that must be taken along, and by photo the fields that it
--                           has put back because the editor had changed them unasked
--   settings(item)          optional: a text that changes when the photo is developed
--   commit(items)           writes each item's `set`, `add`, `remove` and `memory`; see ownership.give_way
--   find(paths)             by path, the photos that the catalog has
--   within(folder)          the catalog's photos in and below a folder
--   import(paths, progress) adds files, and gives their photos
--   roots(chosen)           the folders whose spelling the catalog keeps, with any that the photographer has `chosen`
--   show(name, photos)      puts just these photos on show
--   show_folder(folder)     optional: puts a folder on show
--   add_keywords(by_photo)  attaches lists of keywords that are the photographer's from then on
--   open(url)               in the browser
--   arrange()               optional: called after the last commit of a pass
local json = require "cb_json"
local lists = require "cb_lists"
local neighbours = require "cb_neighbours"
local ownership = require "cb_ownership"
local paths = require "cb_paths"
local sidecar = require "cb_sidecar"

local Catalog = {}
Catalog.__index = Catalog

function Catalog.new(editor, client)
  local catalog = setmetatable({ editor = editor, client = client, arrived = {} }, Catalog)
  catalog:forget()
  return catalog
end

-- `seen` has the fingerprint of each photo looked at in this session, and `known` lists those that we keep track of.
-- `untold` has those with news that the daemon could not be given. `folders` has the verdict files of this pass.
-- `arrived` has the photos that were imported a moment ago, and so have no marks but those of their files.
function Catalog:forget()
  self.seen, self.known, self.is_known, self.by_capture, self.untold, self.folders = {}, {}, {}, {}, {}, {}
  self.origins = {}
end

-- A text that changes with a photo's marks. `set` are those that are about to change.
function Catalog.fingerprint(sight, set)
  if not sight then return "" end
  local marks = sight.marks
  set = set or marks
  return string.format("%d %d %s %s %s %s", set.stars or marks.stars, set.flag or marks.flag or 0,
    set.label or marks.label, sight.edited and "edited" or sight.edits or "", tostring(sight.is_under), sight.path)
end

-- Fills in what commit needs. Gives whether there is anything to write.
function Catalog:decide(item, options)
  local said, newer = sidecar.read(self.editor, item.path, self.folders)
  if newer then
    error("A newer Cullbridge wrote these sidecars. Run: cullbridge plugin install " .. self.editor.name, 0)
  end
  local verdict = said and said.bucket and said or nil
  local memory = json.decode(item.memory) or {}
  item.verdict, item.records, item.was = verdict, memory, memory.verdict
  local is_remembered = memory.stars ~= nil
  for _, field in ipairs(item.put_back or {}) do ownership.retract(memory[field]) end
  item.set = ownership.settle(self.editor, item.marks, memory, verdict, options.undo, function()
    if self.arrived[item.photo] then return "imported" end
    local origins = self.origins
    if not origins[item.photo] then neighbours.trace(self.editor, paths.folder(item.path), self.folders, origins) end
    return origins[item.photo]
  end)
  if verdict and self.editor.settings and not memory.edited then -- an import preset is there before we first look
    local settings = self.editor.settings(item)
    memory.settings = memory.settings or settings
    item.developed = settings ~= memory.settings
  end
  if item.is_colourless and verdict and memory.label.owner == "ours" then item.set.label = memory.label.value end
  item.add, item.remove = {}, {}
  if said or options.undo then
    local had, wanted = memory.keywords or {}, said and said.keywords or {}
    item.add, item.remove, memory.keywords = lists.lacking(wanted, had), lists.lacking(had, wanted), wanted
    memory.verdict = verdict and {
      bucket = verdict.bucket, score = verdict.score, reasons = verdict.reasons, capture = verdict.photo,
      stack = verdict.stack, rank = verdict.rank, size = verdict.size,
      moments = verdict.moments[1] and verdict.moments, folder = verdict.moments[1] and paths.folder(item.path),
      shown = ownership.bucket(self.editor, memory, verdict), is_under = item.is_under,
    }
  end
  item.tracked = said or is_remembered or options.report and ownership.theirs(self.editor, memory)
  if not item.tracked then return false end
  local before = item.memory
  item.memory = json.encode(memory)
  return item.memory ~= before or next(item.set) ~= nil
end

-- What the daemon has yet to hear of a photo. Once it is edited, its verdict stays until it is culled again.
function Catalog:news(item)
  local row = item.tracked and ownership.news(self.editor, item.records)
  if (item.edited or item.developed) and item.verdict and not item.records.edited then
    row = row or {}
    row.edited = true
  end
  return row
end

function Catalog:report(items, insist)
  local rows, told = {}, {}
  for _, item in ipairs(items) do
    local row = self:news(item)
    if row then
      row.path = item.path
      rows[#rows + 1], told[#told + 1] = row, item
    end
  end
  if #rows == 0 then return end
  self.folders = {} -- the daemon is about to write there
  if insist then
    self.client:call("corrections", { photos = rows })
  else
    local status = self.client:try("corrections", { photos = rows })
    if status == 400 then return end -- it would refuse them again
    if status ~= 200 then
      for _, item in ipairs(told) do self.untold[item.photo] = true end
      return
    end
  end
  for index, item in ipairs(told) do
    ownership.heard(item.records, rows[index])
    item.records.edited = item.records.edited or rows[index].edited
    item.set, item.add, item.remove, item.was = {}, {}, {}, item.records.verdict
    item.memory = json.encode(item.records)
  end
  self.editor.commit(told)
end

function Catalog:inspect(photos)
  local editor, items, put_back = self.editor, {}, {}
  if editor.prepare then photos, put_back = editor.prepare(photos) end
  local sights, memories = editor.look(photos), editor.recall(photos)
  for _, photo in ipairs(photos) do
    local item = sights[photo]
    if item and not item.photo then
      items[#items + 1], item.photo, item.memory, item.put_back = item, photo, memories[photo], put_back[photo]
    end
  end
  return items
end

function Catalog:sync_batch(photos, options)
  local items, changed, prints = self:inspect(photos), {}, {}
  for _, item in ipairs(items) do
    if self:decide(item, options) then changed[#changed + 1] = item end
    prints[item.photo] = Catalog.fingerprint(item, item.set)
  end
  if #changed > 0 then self.editor.commit(changed) end
  self:report(items, options.report)
  for _, photo in ipairs(photos) do self.seen[photo] = "" end
  for _, item in ipairs(items) do
    self.seen[item.photo], self.arrived[item.photo] = prints[item.photo], nil
    if item.tracked and not self.is_known[item.photo] then
      self.known[#self.known + 1], self.is_known[item.photo] = item.photo, true
    end
    if item.verdict then
      self.by_capture[item.verdict.photo] = self.by_capture[item.verdict.photo] or {}
      self.by_capture[item.verdict.photo][item.path] = item.photo
    end
  end
  return items
end

function Catalog:welcome(photo)
  self.arrived[photo], self.seen[photo] = true, nil
end

function Catalog:import(files, progress)
  local photos = self.editor.import(files, progress)
  for _, photo in ipairs(photos) do self:welcome(photo) end
  return photos
end

function Catalog:sync_all(photos, options)
  local all, listed, progress, batch = {}, {}, options.progress, self.editor.batch
  for from = 1, #photos, batch do
    for _, item in ipairs(self:sync_batch(lists.slice(photos, from, batch), options)) do
      -- An editor may add a photo's twin, which another batch has too.
      if not listed[item.photo] then all[#all + 1], listed[item.photo] = item, true end
    end
    if progress then progress.update(math.min(from + batch - 1, #photos), #photos) end
    if progress and progress.cancelled() then break end
    self.editor.sleep(0.001)
  end
  if self.editor.arrange then self.editor.arrange() end
  return all
end

-- Applies the photos' sidecars and reports the photographer's marks, once no other task is doing so. Gives an item
-- for each photo. Options: `report` the marks of photos without a verdict too, or fail; `undo`; a `progress` bar,
-- which can cancel.
function Catalog:sync(photos, options)
  while self.busy do self.editor.sleep(0.05) end
  self.busy = true
  local ok, result = self.editor.pcall(self.sync_all, self, photos, options or {})
  self.busy, self.folders = false, {}
  return ok and result or error(result, 0)
end

return Catalog
