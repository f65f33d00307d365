-- The background task. Neither editor says when a rating changes, and the daemon cannot call in, so it polls.
local Catalog = require "cb_catalog"
local json = require "cb_json"
local lists = require "cb_lists"
local paths = require "cb_paths"

local SWEEP = 200 -- photos out of view that are checked on each round
local FOLLOW = 500
local CHANGES = 200 -- the editor stands still while a page of them is parsed
local ROUNDS_A_CHECK = 15

local Live = {
  MAX_AT_HAND = 200, -- a larger selection is left to the sweep
  MAX_ON_SHOW = 10000, -- more than this is a library being browsed, not a shoot
}
Live.__index = Live

function Live.new(catalog)
  local live = { catalog = catalog, editor = catalog.editor, client = catalog.client }
  live.viewed, live.imported, live.strangers, live.failed, live.sweep, live.rounds = {}, {}, {}, {}, 1, 0
  return setmetatable(live, Live)
end

-- The photos on show that are new to us. And of those at hand now or on the last round, and a few of the others,
-- the ones whose marks are not as last seen.
function Live:changed_photos()
  local known, seen = self.catalog.known, self.catalog.seen
  local at_hand, on_show = self.editor.in_view()
  if self.sweep > #known then self.sweep = 1 end
  local watched, changed, new, listed = {}, {}, {}, {}
  for _, list in ipairs { at_hand, self.viewed, lists.slice(known, self.sweep, SWEEP), on_show } do
    for _, photo in ipairs(list) do
      if not listed[photo] and not seen[photo] then
        changed[#changed + 1], new[photo] = photo, true
      elseif not listed[photo] and list ~= on_show then
        watched[#watched + 1] = photo
      end
      listed[photo] = true
    end
  end
  self.viewed, self.sweep = at_hand, self.sweep + SWEEP
  local sights = #watched > 0 and self.editor.look(watched)
  for _, photo in ipairs(watched) do
    if Catalog.fingerprint(sights[photo]) ~= seen[photo] then changed[#changed + 1] = photo end
  end
  return changed, new
end

function Live:look()
  local changed, new = self:changed_photos()
  local strangers = self.strangers
  for _, item in ipairs(self.catalog:sync(changed)) do
    if new[item.photo] and not item.tracked then strangers[#strangers + 1] = item.path end
  end
end

-- A new photo without a verdict may be the editor's copy of one that has it, which the daemon can tell.
-- Ask only after listening: its answer comes as a change, and one from before our cursor would be missed.
function Live:ask_about_strangers()
  for from = 1, #self.strangers, FOLLOW do
    if not self.client:try("jobs", { kind = "follow", paths = lists.slice(self.strangers, from, FOLLOW) }) then
      return
    end
  end
  self.strangers = {}
end

-- The daemon resolves links in paths and the editor may not, so photos are known by their capture too.
function Live:take(rows)
  local followed, unknown = self.editor.get("followed"), {}
  for _, row in ipairs(rows) do
    for index, real in ipairs(row.files) do
      local path = self.client:localise(real)
      row.files[index] = path
      if not (self.catalog.by_capture[row.id] or {})[path] then unknown[#unknown + 1] = path end
    end
  end
  local found, photos, undone, arrivals = self.editor.find(unknown), {}, {}, {}
  for _, row in ipairs(rows) do
    local here, names = {}, {}
    for path, photo in pairs(self.catalog.by_capture[row.id] or {}) do
      here[photo], names[paths.name(path)] = true, true
    end
    for _, path in ipairs(row.files) do
      local wanted = row.written and not row.undone and (row.live or followed ~= "" and paths.is_within(path, followed))
      if found[path] then
        here[found[path]] = true
      elseif wanted and not names[paths.name(path)] and not self.imported[path] then -- once: they may remove it
        arrivals[#arrivals + 1] = path
      end
    end
    for photo in pairs(here) do table.insert(row.undone and undone or photos, photo) end
  end
  for _, photo in ipairs(#arrivals > 0 and self.catalog:import(arrivals) or {}) do photos[#photos + 1] = photo end
  for _, path in ipairs(arrivals) do self.imported[path] = true end
  self.catalog:sync(undone, { undo = true })
  self.catalog:sync(photos)
end

-- The cursor is kept between sessions, so that what changed while the editor was closed is applied too.
function Live:listen()
  repeat
    local cursor = (json.decode(self.editor.get("cursor")) or {})[1]
    local status, reply = self.client:try("changes?limit=" .. CHANGES .. (cursor and "&cursor=" .. cursor or ""))
    if status == 400 or status == 410 then self.editor.set("cursor", "") end
    if status ~= 200 or reply.cursor == nil then return false end
    self:take(reply.photos or {})
    if reply.cursor ~= cursor then self.editor.set("cursor", json.encode { reply.cursor }) end
  until not reply.more
  return true
end

-- A file that cannot be culled is not imported, and must not be missed for that. One that is still being copied
-- fails too for a while, so this waits until the daemon is idle.
function Live:tell_of_failures()
  local followed, new = self.editor.get("followed"), {}
  if followed == "" then return end
  local _, status = self.client:try("status")
  for _, failure in ipairs(status and not status.busy and status.failures or {}) do
    if paths.is_within(self.client:localise(failure.path), followed) and not self.failed[failure.path] then
      new[#new + 1], self.failed[failure.path] = failure, true
    end
  end
  if #new == 0 then return end
  local others = #new > 1 and string.format(" (and %d more)", #new - 1) or ""
  self.editor.tell(string.format("Not imported: %s%s: %s", paths.name(new[1].path), others, new[1].error))
end

function Live:round()
  self.rounds = self.rounds + 1
  if self.rounds % ROUNDS_A_CHECK == 0 then
    self.client.silent = nil
    self:tell_of_failures()
  end
  self:look()
  self.client:greet()
  self.online = self:listen()
  if not self.online then return end
  self:ask_about_strangers()
  local untold = lists.keys(self.catalog.untold)
  self.catalog.untold = {}
  self.catalog:sync(untold)
end

-- `after` is called after each round, and ends the task by giving false.
function Live:run(after)
  local last, said
  repeat
    local ok, fault = self.editor.pcall(function() self:round() end)
    if not ok then
      -- A photo may have left the catalog, so begin again with those in view. Only a fault that stays is told.
      self.viewed = {}
      self.catalog:forget()
      if fault == last and fault ~= said then
        self.editor.tell(tostring(fault))
        said = fault
      end
    end
    last = fault
    self.editor.sleep(self.online and 1 or 2)
  until after() == false
end

return Live
