-- How the stand-in refuses what Adobe's API reference does not allow, and counts the calls that it does.
local rules = { calls = 0 }

function rules.set(words)
  local set = {}
  for word in words:gmatch("%S+") do set[word] = true end
  return set
end

function rules.strict(name, members)
  return setmetatable(members, { __index = function(_, key) error(name .. " has no " .. tostring(key), 2) end })
end

-- Lightroom ignores a named argument that it does not know, so a misspelt one would go unseen there.
function rules.named(arguments, words)
  local known = rules.set(words)
  for key in pairs(arguments) do assert(type(key) == "number" or known[key], "no argument is named " .. key) end
  return arguments
end

function rules.module(name, functions)
  for key, work in pairs(functions) do
    functions[key] = function(...)
      rules.calls = rules.calls + 1
      return work(...)
    end
  end
  return rules.strict(name, functions)
end

-- Gives a maker of objects, and the data behind each. A method gets that data first, and needs its colon.
function rules.class(name, methods)
  local behind, counted = {}, {}
  for key, method in pairs(methods) do
    counted[key] = function(object, ...) return method(assert(behind[object], key .. " needs a colon"), ...) end
  end
  local meta = { __index = rules.module(name, counted) }
  return function(data)
    local object = setmetatable({}, meta)
    behind[object] = data
    return object
  end, behind
end

return rules
