-- Small operations on lists.
local lists = {}

function lists.has(list, value)
  for _, item in ipairs(list) do
    if item == value then return true end
  end
  return false
end

function lists.lacking(list, other)
  local result = {}
  for _, item in ipairs(list) do
    if not lists.has(other, item) then result[#result + 1] = item end
  end
  return result
end

function lists.keys(set)
  local keys = {}
  for key in pairs(set) do keys[#keys + 1] = key end
  return keys
end

function lists.slice(list, from, count)
  local part = {}
  for index = from, math.min(from + count - 1, #list) do part[#part + 1] = list[index] end
  return part
end

-- The texts in what should be a list of them.
function lists.texts(value)
  local texts = {}
  for _, item in ipairs(type(value) == "table" and value or {}) do
    if type(item) == "string" and item ~= "" then texts[#texts + 1] = item end
  end
  return texts
end

return lists
