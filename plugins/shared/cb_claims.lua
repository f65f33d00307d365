-- A claim is what Cullbridge's files say one mark of a photo should be:
--   value     stars, a flag, or a label; several colours are joined by commas
--   origin    "verdict" if it is ours. The photographer's are "decided" on the review page, "found" anywhere else,
--             "doubtful" if an editor may have set it unasked, or a "copy" from another file
--   earlier   the values that Cullbridge has given before
--   choice    differs with each new choice of the photographer's
--   returned  the sidecar shows a value that we had replaced
local lists = require "cb_lists"

local claims = { FIELDS = { "stars", "label", "flag" }, COLOURS = { "red", "yellow", "green", "blue", "purple" } }

local HIGHEST = { stars = 5, flag = 1 }

-- darktable hangs for good on a rating that is not a whole number, so nothing doubtful gets through.
function claims.is_valid(field, value)
  if field == "label" then return type(value) == "string" end
  return type(value) == "number" and value % 1 == 0 and value >= -1 and value <= HIGHEST[field]
end

function claims.has_colour(label, colour)
  return ("," .. label .. ","):find("," .. colour .. ",", 1, true) ~= nil
end

-- darktable has only the five colours, and Lightroom only one at a time. A label that came back other than we had set
-- it would pass for the photographer's correction.
local function fit_label(claim, editor)
  local first = claim.value:match("^[^,]*")
  if not lists.has(claims.COLOURS, first) then return (editor == "lightroom" or claim.value == "") and claim or nil end
  local colours = {}
  for _, colour in ipairs(claims.COLOURS) do
    if claims.has_colour(claim.value, colour) then colours[#colours + 1] = colour end
  end
  claim.value = editor == "lightroom" and first or table.concat(colours, ",")
  return claim
end

-- Changes a photo's claims to the marks that this editor has: darktable rejects by a rating of -1, Lightroom by a flag.
function claims.fit(found, editor)
  local stars, flag = found.stars, found.flag
  found.label = found.label and fit_label(found.label, editor)
  if editor == "darktable" then
    found.stars, found.flag = flag and flag.value == -1 and flag or stars, nil
  elseif stars and stars.value == -1 then
    found.stars, found.flag = nil, stars
  end
  return found
end

return claims
