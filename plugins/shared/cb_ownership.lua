-- Whose each mark in the editor's catalog is, and what to do about it. The photographer's always stays.
--
-- The plugin remembers, for each mark of a photo, the value that it last saw and its owner:
--   ours     ours to change; `before` is what undo puts back
--   decided  the photographer's, from the review page, which may change it again
--   theirs   the photographer's
--   untold   the photographer's, and the daemon has yet to hear of it; `noticed` says when, in seconds
--   unsure   it stays, but teaches nothing; `told` once the daemon has heard of it
-- `decided` is the last `choice` of a claim that it has seen. `reset` says that the daemon may have taken a value for
-- the photographer's which was not. A photo is `unrated` if the editor imported it without the star that it often adds,
-- and `came` says whether it showed our marks when the plugin first saw it.
local claims = require "cb_claims"
local lists = require "cb_lists"

local ownership = {}

local OWNER_BY_ORIGIN = { verdict = "ours", copy = "ours", decided = "decided", doubtful = "unsure" }
local FLAGGED = { [1] = "keep", [-1] = "reject" }
local USUAL_SCALE = {
  stars = { "", "reject", "spare", "maybe", "keep", "keep" },
  labels = { green = "keep", yellow = "maybe", red = "reject" },
}

local function is_own(claim)
  return claim.origin == "found" or claim.origin == "doubtful"
end

local function wrote(claim, value)
  return claim ~= nil and (value == claim.value and not is_own(claim) or lists.has(claim.earlier, value))
end

-- Whether a photo shows `all` the marks that we have given it, and `some` that an editor does not give by itself.
-- `blank` has the fields that show no opinion.
local function likeness(editor, marks, records, verdict)
  local seen = { all = true, all_returned = true, blank = {} }
  for field, now in pairs(marks) do
    seen.blank[field] = now == 0 or now == editor.blank[field] and not (field == "stars" and records.unrated)
  end
  local found, scale = verdict and verdict.claims or {}, verdict and verdict.scale
  seen.was_spare = scale and marks.label == "" and scale.stars[marks.stars + 1] == "spare" -- a spare has no label
    and wrote(found.stars, marks.stars)
  for field, claim in pairs(found) do
    if claim.origin == "verdict" and field ~= "flag" then
      local same = wrote(claim, marks[field])
      seen.all = seen.all and (same or seen.was_spare or false)
      seen.all_returned = seen.all_returned and claim.returned
      if same and not seen.blank[field] then seen.some = true end
    end
  end
  return seen
end

-- Whether a photo shows our marks, or nil if an editor would show the same by itself.
function ownership.shows_ours(editor, marks, records, verdict)
  local seen = likeness(editor, marks, records, verdict)
  return seen.all and seen.some
end

local function first_sight(field, now, claim, seen)
  local record = { value = now, owner = "untold", decided = claim and claim.choice }
  if wrote(claim, now) and seen.all or field == "label" and seen.was_spare then
    record.owner = "ours"
  elseif seen.blank[field] then
    local cleared = claim and field ~= "flag" and (seen.some or claim.returned and not seen.all_returned)
    record.owner, record.before = cleared and not is_own(claim) and "unsure" or "ours", now
  elseif claim and claim.origin ~= "verdict" and now == claim.value then
    record.owner = claim.origin == "doubtful" and "unsure" or "theirs"
  elseif wrote(claim, now) or claim and claim.origin == "decided" then
    record.owner = "unsure"
  end
  return record
end

-- A newer choice, made anywhere else, replaces one that the daemon already knew of.
local function follow(field, record, claim, has_verdict)
  if claim and record.reset and is_own(claim) then return end
  local choice = claim and claim.choice
  local is_new = choice and choice ~= record.decided and record.owner ~= "untold" and claim.origin ~= "doubtful"
  -- darktable's labels add up, and only the added one was reported.
  if is_new and field == "label" and is_own(claim) then is_new = not claims.has_colour(record.value, claim.value) end
  if claim and (record.owner == "ours" or record.owner == "decided" or is_new) then
    record.value, record.owner = claim.value, OWNER_BY_ORIGIN[claim.origin] or "theirs"
  elseif has_verdict and record.owner == "ours" then
    record.value = record.before
  end
  -- A choice that came while this mark was untold is still new afterwards: the daemon may find it the later one.
  if not record.noticed then record.decided = choice end
  record.told = record.owner == "unsure" and (record.told or claim and claim.origin == "doubtful") or nil
end

-- Has the editor read our sidecar again? One mark alone that moves to our new value is the photographer's doing.
local function is_reloaded(marks, records, found)
  for _, field in ipairs { "stars", "label" } do
    local record, claim = records[field], found[field]
    if not (claim and not is_own(claim) and marks[field] == claim.value and record.value ~= claim.value) then
      return false
    end
  end
  return true
end

-- Updates `records`, and gives the marks to set in the catalog. `trace` gives their origin, as cb_neighbours names it.
function ownership.settle(editor, marks, records, verdict, undo, trace)
  local found, set = verdict and verdict.claims or {}, {}
  if not records.stars then
    local seen = likeness(editor, marks, records, verdict)
    records.came = seen.all and seen.some
    if seen.some then
      local origin = trace()
      seen.all, seen.some = seen.all and origin == "imported", origin ~= "given"
    end
    for field, now in pairs(marks) do records[field] = first_sight(field, now, found[field], seen) end
  end
  local reloaded = is_reloaded(marks, records, found)
  for field, now in pairs(marks) do
    local claim, record = found[field], records[field]
    if now ~= record.value then
      local is_echo = record.owner == "ours" and claim and not is_own(claim) and now == claim.value
      record.was, record.value, record.reset, record.told = record.value, now, nil, nil
      record.owner = not is_echo and "untold" or reloaded and "ours" or "unsure"
      record.noticed = not is_echo and os.time() or nil
    end
    -- Not darktable's one star: on a photo that came without it, that would pass for the photographer's.
    record.before = record.before or field == "label" and "" or 0
    follow(field, record, claim, verdict or undo)
    if record.value ~= now then set[field] = record.value end
  end
  return set
end

function ownership.is_told(record)
  return record.owner ~= "untold" and (record.owner ~= "unsure" or record.told)
end

-- For a mark that the editor changed unasked and the plugin put back. The daemon may have read the change.
function ownership.retract(record)
  if record.owner == "ours" then record.reset = true end
  if record.owner == "theirs" or record.owner == "decided" then record.owner = "untold" end
  record.told = nil
end

-- An editor calls this just before it writes: a mark that the photographer has changed since we looked stays.
function ownership.give_way(item, marks)
  for field, seen in pairs(item.marks) do
    if marks[field] ~= seen then item.set[field] = nil end
  end
end

-- The marks with one of these owners, as the daemon takes them, or nil if there are none.
local function marks_owned(editor, records, owners)
  local marks = {}
  for field in pairs(editor.blank) do
    local record = records[field]
    if record and lists.has(owners, record.owner) then
      marks[field] = record.value
      if field == "label" and editor.name == "darktable" then -- its labels add up; the added one is the news
        for colour in record.value:gmatch("[^,]+") do
          if not claims.has_colour(record.was or "", colour) or marks.label:find(",") then marks.label = colour end
        end
      end
    end
  end
  if marks.stars == -1 then
    marks.stars, marks.flag = nil, -1
  elseif marks.stars and records.stars.was == -1 then
    marks.flag = 0
  end
  return next(marks) and marks or nil
end

function ownership.theirs(editor, records)
  return marks_owned(editor, records, { "theirs", "untold", "decided" })
end

-- What the daemon has yet to hear of a photo's marks, or nil. Doubtful ones wait for a report of their own.
function ownership.news(editor, records)
  local row, doubts = marks_owned(editor, records, { "untold" }), false
  for _, field in ipairs(claims.FIELDS) do
    local record = records[field] or {}
    if record.reset then
      row = row or {}
      row.reset = row.reset or {}
      table.insert(row.reset, field)
    end
    if record.noticed then
      row.after = math.max(row.after or 0, record.decided or 0)
      row.before = math.max(row.before or 0, (record.noticed + 1) * 1000)
    end
    doubts = doubts or record.owner == "unsure" and not record.told
  end
  if row or not doubts then return row end
  row = marks_owned(editor, records, { "unsure" })
  row.doubtful = true
  return row
end

function ownership.heard(records, row)
  for _, field in ipairs(claims.FIELDS) do
    local record = records[field] or {}
    if record.owner == "untold" then record.owner = "theirs" end
    if record.owner == "unsure" and row.doubtful then record.told = true end
    record.reset, record.noticed = nil, nil
  end
end

-- Where a photo is shown: "keep", "maybe", "spare" or "reject". It is the rule of sidecars/ownership/buckets.py.
function ownership.bucket(editor, records, verdict)
  local own = marks_owned(editor, records, { "theirs", "untold", "decided", "unsure" }) or {}
  local scale = verdict.scale or USUAL_SCALE
  local by_stars = own.stars and scale.stars[own.stars + 1]
  return FLAGGED[own.flag] or by_stars ~= "" and by_stars or scale.labels[own.label] or verdict.bucket
end

-- The same for a photo that is not in the catalog yet.
function ownership.bucket_on_import(editor, verdict)
  local records = {}
  ownership.settle(editor, editor.blank, records, verdict)
  return ownership.bucket(editor, records, verdict)
end

return ownership
