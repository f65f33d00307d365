-- How a stack is shown in an editor, where all but the top photo are hidden.
local stacks = {}

local function before(a, b)
  if (a.bucket == "reject") ~= (b.bucket == "reject") then return b.bucket == "reject" end
  if a.rank ~= b.rank then return a.rank < b.rank end
  if a.raw ~= b.raw then return a.raw end
  return a.path < b.path
end

-- Members are {capture, rank, bucket, raw, path, leads}. Gives lists of them, each with its leader first. Every member
-- that `leads` has a list of its own, the others go beneath the best, and the files of one capture stay together.
function stacks.arrange(members)
  table.sort(members, before)
  local leads, groups, group_of = {}, {}, {}
  for _, member in ipairs(members) do leads[member.capture] = leads[member.capture] or member.leads end
  for _, pass in ipairs { true, false } do
    for _, member in ipairs(members) do
      if leads[member.capture] == pass then
        if not group_of[member.capture] and (pass or #groups == 0) then groups[#groups + 1] = {} end
        group_of[member.capture] = group_of[member.capture] or groups[pass and #groups or 1]
        table.insert(group_of[member.capture], member)
      end
    end
  end
  return groups
end

return stacks
