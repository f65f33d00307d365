-- What the photographer can ask for, the same in both editors.
local Catalog = require "cb_catalog"
local Client = require "cb_client"
local Live = require "cb_live"
local ownership = require "cb_ownership"

local CANCELLED = "Cancelled. What was finished stays."
local MAX_PHOTOS = 20000 -- in one request to the daemon

local Actions = {}
Actions.__index = Actions

function Actions.new(editor)
  local client = Client.new(editor)
  local catalog = Catalog.new(editor, client)
  return setmetatable({ editor = editor, client = client, catalog = catalog, live = Live.new(catalog) }, Actions)
end

-- Runs `work` under a progress bar, and shows what it gives or raises.
function Actions:perform(title, work)
  local progress = self.editor.progress(title)
  local ok, message = self.editor.pcall(function() return work(progress) end)
  progress.finish()
  self.editor.tell(tostring(message), not ok)
end

function Actions:sync(photos, options)
  local items = self.catalog:sync(photos, options)
  if options.progress.cancelled() then error(CANCELLED, 0) end
  return items
end

-- The daemon lines its figures up in columns, for a terminal.
local function closing_words(job)
  local text, failure = job.message:gsub("\n +(%a+) +([%d,]+) *", "\n%1: %2, "):gsub(", \n", "\n"), job.failures[1]
  return failure and string.format("%s\n%s: %s", text, failure.path, failure.error) or text
end

function Actions:await(job, progress)
  while job.state == "queued" or job.state == "running" do
    if progress.cancelled() then
      self.client:call("jobs/" .. job.id .. "/cancel", {})
      error(CANCELLED, 0)
    end
    progress.update(job.done or 0, job.total or 0)
    self.editor.sleep(0.3)
    job = self.client:call("jobs/" .. job.id)
  end
  if job.state ~= "done" then error(job.state == "cancelled" and CANCELLED or job.message, 0) end
  return closing_words(job)
end

local function check_selection(photos)
  if #photos == 0 then error("Select some photos first.", 0) end
  if #photos > MAX_PHOTOS then error(string.format("Select at most %d photos, not %d.", MAX_PHOTOS, #photos), 0) end
end

local function paths_of(items)
  if #items == 0 then error("Select some photos first. Virtual copies, duplicates and videos are left alone.", 0) end
  local paths = {}
  for index, item in ipairs(items) do paths[index] = item.path end
  return paths
end

-- The catalog's ratings reach the daemon first, so that no sidecar is written that hides one.
function Actions:run_cull(photos, folders, recull, progress)
  if not folders then check_selection(photos) end
  self.client:ensure()
  local items = self:sync(photos, { report = true, progress = progress })
  local job = self.client:call("jobs", { kind = "cull", paths = folders or paths_of(items), recull = recull })
  local message = self:await(job, progress)
  self:sync(photos, { progress = progress })
  return message
end

function Actions:cull(photos, recull)
  self:perform("Culling", function(progress) return self:run_cull(photos, nil, recull, progress) end)
end

-- `import`, if given, then adds the folder's new photos to the catalog, and gives them.
function Actions:cull_folder(folder, import)
  self:perform("Culling", function(progress)
    if not folder then error("Select a photo of the folder first.", 0) end
    local message = self:run_cull(self.editor.within(folder), { folder }, false, progress)
    if not import then return message end
    local added = #self.catalog:sync(import(progress)) -- also after a cancel, as these are in the catalog
    return string.format("%s\nImported %d%s.", message, added, progress.cancelled() and " before you cancelled" or "")
  end)
end

function Actions:apply(photos)
  self:perform("Applying verdicts", function(progress)
    local items, count = self:sync(photos, { progress = progress }), 0
    for _, item in ipairs(items) do count = count + (item.verdict and 1 or 0) end
    return string.format("%d of %d photos have a verdict.", count, #paths_of(items))
  end)
end

function Actions:undo(photos)
  self:perform("Undoing the cull", function(progress)
    check_selection(photos)
    self.client:ensure()
    local paths = paths_of(self:sync(photos, { progress = progress }))
    local message = self:await(self.client:call("jobs", { kind = "undo", paths = paths }), progress)
    self.catalog:sync(photos, { undo = true })
    return message
  end)
end

function Actions:teach(photos)
  self:perform("Learning your taste", function(progress)
    check_selection(photos)
    self.client:ensure()
    local items, rows = self:sync(photos, { report = true, progress = progress }), {}
    for index, path in ipairs(paths_of(items)) do
      rows[index] = ownership.theirs(self.editor, items[index].records) or {}
      rows[index].path = path
    end
    return self:await(self.client:call("learn", { photos = rows }), progress)
  end)
end

-- With `live`, each photo that arrives in the folder is also added to the catalog.
function Actions:watch(folders, live)
  self:perform("Watching", function(progress)
    if #folders == 0 then error("Choose a folder first.", 0) end
    self.client:ensure()
    if self.editor.get("cursor") == "" then self.live:listen() end
    for _, folder in ipairs(folders) do
      self:sync(self.editor.within(folder), { report = true, progress = progress })
      local watched = self.client:call("folders", { path = folder })
      if live then self.editor.set("followed", watched.path or folder) end
    end
    return "New photos in " .. table.concat(folders, ", ") .. " will be culled" .. (live and " and imported." or ".")
  end)
end

function Actions:unfollow()
  self.editor.set("followed", "")
  self.editor.tell("New photos are no longer imported. The folder is still watched.")
end

-- Starts the daemon, then keeps the catalog current until `after` gives false.
function Actions:serve(start_daemon, after)
  if start_daemon then
    local ok, fault = self.editor.pcall(function() self.client:ensure() end)
    if not ok then self.editor.tell(fault) end
  end
  self.live:run(after)
end

function Actions:describe()
  local status, advice = self.client:status()
  return status and "Cullbridge " .. tostring(status.version) .. " is running." or advice
end

return Actions
