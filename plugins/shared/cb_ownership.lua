-- Whose each mark in the editor's catalog is, and what to do about it. The photographer's always stays.
--
-- The plugin remembers, for each mark of a photo, the value that it last saw and its owner:
--   ours     ours to change; `before` is what undo puts back
--   decided  the photographer's, from the review page, which may change it again
--   theirs   the photographer's
--   untold   the photographer's, and the daemon has yet to hear of it
--   unsure   it stays, but teaches nothing
local sidecar = require "cb_sidecar"

local ownership = {}

local OWNER_BY_ORIGIN = { verdict = "ours", copy = "ours", decided = "decided" }

local function wrote(claim, value)
  return claim ~= nil and claim.origin ~= "found" and (value == claim.value or sidecar.has(claim.earlier, value))
end

local function is_blank(editor, field, value)
  return value == 0 or value == editor.blank[field]
end

-- Did the editor get these marks from our sidecar? One equal mark can be chance, so all of them must agree.
local function evidence(editor, marks, claims)
  local seen = { all = true, some = false, all_returned = true }
  for field, claim in pairs(claims) do
    if claim.origin == "verdict" and field ~= "flag" then
      seen.all = seen.all and wrote(claim, marks[field])
      seen.some = seen.some or wrote(claim, marks[field]) and not is_blank(editor, field, marks[field])
      seen.all_returned = seen.all_returned and claim.returned
    end
  end
  return seen
end

local function first_sight(editor, field, now, claim, seen)
  local record = { value = now, owner = "untold" }
  if wrote(claim, now) and seen.all then
    record.owner, record.before = "ours", editor.blank[field]
  elseif is_blank(editor, field, now) then
    local cleared = claim and field ~= "flag" and (seen.some or claim.returned and not seen.all_returned)
    record.owner, record.before = cleared and "unsure" or "ours", now
  elseif claim and claim.origin ~= "verdict" and now == claim.value then
    record.owner = "theirs"
  elseif wrote(claim, now) or claim and claim.origin == "decided" then
    record.owner = "unsure"
  end
  record.decided = claim and claim.origin == "decided" and claim.value or nil
  return record
end

local function follow(record, claim, has_verdict)
  local decision = claim and claim.origin == "decided" and claim.value or nil
  local is_new = decision and decision ~= record.decided and record.owner ~= "untold"
  if claim and (record.owner == "ours" or record.owner == "decided" or is_new) then
    record.value, record.owner = claim.value, OWNER_BY_ORIGIN[claim.origin] or "theirs"
  elseif has_verdict and record.owner == "ours" then
    record.value = record.before
  end
  record.decided = decision
end

-- Updates `records`, and gives the marks to set in the catalog.
function ownership.settle(editor, marks, records, verdict, undo)
  local claims, set = verdict and verdict.claims or {}, {}
  local seen = evidence(editor, marks, claims)
  for field, now in pairs(marks) do
    local claim, record = claims[field], records[field] or first_sight(editor, field, now, claims[field], seen)
    if now ~= record.value then
      local reloaded = record.owner == "ours" and claim and claim.origin ~= "found" and now == claim.value
      record.was, record.value, record.owner = record.value, now, reloaded and "ours" or "untold"
    end
    follow(record, claim, verdict or undo)
    record.before = record.before or editor.blank[field]
    records[field] = record
    if record.value ~= now then set[field] = record.value end
  end
  return set
end

-- An editor calls this just before it writes: a mark that the photographer has changed since we looked stays.
function ownership.give_way(item, marks)
  for field, seen in pairs(item.marks) do
    if marks[field] ~= seen then item.set[field] = nil end
  end
end

-- The marks with one of these owners, as the daemon takes them, or nil if there are none.
function ownership.marks(editor, records, owners)
  local marks = {}
  for field in pairs(editor.blank) do
    local record = records[field]
    if record and sidecar.has(owners, record.owner) then
      marks[field] = record.value
      if field == "label" and editor.name == "darktable" then -- its labels add up; the added one is the news
        for colour in record.value:gmatch("[^,]+") do
          if colour ~= record.was or marks.label:find(",") then marks.label = colour end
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
  return ownership.marks(editor, records, { "theirs", "untold", "decided" })
end

-- The bucket that a photo is shown in. A photo that they liked is a keeper, and never among the rejects.
function ownership.bucket(editor, records, verdict)
  local theirs = ownership.theirs(editor, records) or {}
  if theirs.flag == -1 then return "reject" end
  if theirs.flag == 1 or (theirs.stars or 0) >= 4 then return "keep" end
  if verdict.bucket == "reject" and ((theirs.stars or 0) > 0 and theirs.label ~= "red" or (theirs.stars or 0) > 1) then
    return "maybe"
  end
  return verdict.bucket
end

return ownership
