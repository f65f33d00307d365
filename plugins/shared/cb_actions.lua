-- What the photographer can ask for, the same in both editors.
local Catalog = require "cb_catalog"
local Client = require "cb_client"
local Live = require "cb_live"
local ownership = require "cb_ownership"

local CANCELLED = "Cancelled. What was finished stays."
local MAX_PHOTOS = 20000 -- in one request to the daemon

local Actions = {
  -- What an import can take from a folder.
  IMPORTS = {
    { title = "keepers and maybes", buckets = { "keep", "maybe" } },
    { title = "keepers", buckets = { "keep" } },
    { title = "all but the rejects", buckets = { "keep", "maybe", "spare" } },
    { title = "all photos", buckets = { "keep", "maybe", "spare", "reject" } },
  },
}
Actions.__index = Actions

function Actions.new(editor)
  local client = Client.new(editor)
  local catalog = Catalog.new(editor, client)
  return setmetatable({ editor = editor, client = client, catalog = catalog, live = Live.new(catalog) }, Actions)
end

-- Runs `work` under a progress bar, and shows what it gives or raises. Gives whether it succeeded.
function Actions:perform(title, work)
  local progress = self.editor.progress(title)
  local ok, message = self.editor.pcall(function() return work(progress) end)
  progress.finish()
  if message then self.editor.tell(tostring(message), not ok) end
  return ok
end

function Actions:sync(photos, options)
  local items = self.catalog:sync(photos, options)
  if options.progress.cancelled() then error(CANCELLED, 0) end
  return items
end

-- The daemon lines its figures up in columns, for a terminal. A failure goes near the top, where a panel shows it.
local function closing_words(job)
  local text = job.message:gsub("\n +(%a+) +([%d,]+) *([^\n]*)", "\n%1: %2 (%3)"):gsub(" %(%)", "")
  local failure, headline, rest = job.failures[1], text:match("^([^\n]*)(.*)$")
  return failure and string.format("%s\n%s: %s%s", headline, failure.path, failure.error, rest) or text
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

local function in_url(text)
  return (text:gsub("[^0-9A-Za-z]", function(character) return string.format("%%%02X", character:byte()) end))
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
function Actions:run_cull(photos, order, progress)
  self.client:ensure()
  local items = self:sync(photos, { report = true, progress = progress })
  order.kind, order.paths = "cull", order.paths or paths_of(items)
  local message = self:await(self.client:call("jobs", order), progress)
  self:sync(photos, { progress = progress })
  return message
end

function Actions:cull(photos, recull)
  self:perform("Culling", function(progress)
    check_selection(photos)
    return self:run_cull(photos, { recull = recull }, progress)
  end)
end

-- Adds the folder's photos of these buckets to the catalog, unless they are there.
function Actions:import(folder, buckets, progress)
  self.client:greet(folder)
  local reply, files = self.client:call("editors/files", { folder = folder, buckets = buckets }), {}
  for index, path in ipairs(reply.files) do files[index] = self.client:localise(path) end
  local found, new = self.editor.find(files), {}
  for _, path in ipairs(files) do
    if not found[path] then new[#new + 1] = path end
  end
  local added = #self.catalog:sync(self.catalog:import(new, progress)) -- also after a cancel: they are in the catalog
  if self.editor.show_folder and #files > 0 then self.editor.show_folder(self.client:localise(reply.folder)) end
  return string.format("Imported %d%s.", added, progress.cancelled() and " before you cancelled" or "")
end

-- `choices` has the number to `keep` and the `profile`, each empty to go on as before, and any buckets to `import`.
function Actions:cull_folder(folder, choices)
  return self:perform("Culling", function(progress)
    if not folder then error(choices.import and "Choose a folder first." or "Select one of its photos first.", 0) end
    local order = { paths = { folder }, keep = choices.keep:match("%S.*"), profile = choices.profile:match(".+") }
    local message = self:run_cull(self.editor.within(folder), order, progress)
    return choices.import and self:import(folder, choices.import, progress) .. " " .. message or message
  end)
end

-- The names of the profiles, or nil if the daemon does not answer.
function Actions:profiles()
  local status, reply = self.client:try("profiles")
  if status ~= 200 then return nil end
  local names = {}
  for index, profile in ipairs(reply.profiles or {}) do names[index] = profile.name end
  return names
end

-- The daemon's row of a photo, if it has culled it.
function Actions:row_of(photo)
  local sight = photo and self.editor.look({ photo })[photo]
  local row = sight and self.client:call("photos", { paths = { sight.path } }).photos[1]
  return row and row.bucket and row
end

function Actions:review(photo)
  self:perform("Opening the review page", function()
    local page, row = self.client:ensure().page, self:row_of(photo)
    self.editor.open(row and page .. "&photo=" .. row.id or page)
  end)
end

-- Shows the photos that match a phrase, among those of this photo's shoot.
function Actions:find(photo, text)
  self:perform("Finding", function(progress)
    if not text:find("%S") then error('Type what to find first, such as "cutting the cake".', 0) end
    self.client:ensure()
    self.client:greet()
    local row = self:row_of(photo) or error("Select a culled photo of the shoot first.", 0)
    local route = "find?shoot=" .. in_url(row.shoot) .. "&text=" .. in_url(text)
    local reply = self.client:call(route)
    while reply.state ~= "ready" do -- the first search downloads a model
      if progress.cancelled() then error(CANCELLED, 0) end
      progress.update(reply.done or 0, 1)
      self.editor.sleep(1)
      reply = self.client:call(route)
    end
    local files, photos = {}, {}
    for index, match in ipairs(reply.photos) do files[index] = self.client:localise(match.path) end
    local found = self.editor.find(files)
    for _, path in ipairs(files) do photos[#photos + 1] = found[path] end
    if #photos > 0 then self.editor.show("Found", photos) end
    if #photos == #files then return #files == 0 and "No photo of this shoot matches." or nil end
    return string.format("Found %d, and %d more that you have not imported.", #photos, #files - #photos)
  end)
end

-- Keywords reach the client in exports, so names are added only on request.
function Actions:name_people(photos)
  self:perform("Adding people's names", function()
    check_selection(photos)
    self.client:ensure()
    local items, by_path, keywords = self.catalog:sync(photos), {}, {}
    for _, item in ipairs(items) do by_path[item.path] = item.photo end
    local rows = self.client:call("people/names", { paths = paths_of(items) }).photos
    for _, row in ipairs(rows) do
      local list = {}
      for index, name in ipairs(row.names) do list[index] = "People|" .. name:gsub(" *[|,;]+ *", " ") end -- separators
      keywords[by_path[row.path]] = list
    end
    if #rows == 0 then return "Nobody in these photos has a name yet. Name them under People on the review page." end
    self.editor.add_keywords(keywords)
    return string.format("Added names to %d of %d photos.", #rows, #items)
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
      self.client:greet(folder)
      if live then self.editor.set("followed", self.client:localise(watched.path)) end
      if live and self.editor.show_folder then self.editor.show_folder(self.editor.get("followed")) end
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
