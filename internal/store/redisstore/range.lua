-- Returns members and scores from a sorted set. Every bound becomes a rank first, so no entry is stepped over.
--
-- KEYS: the index.
-- ARGV: lowest, highest, descending (1 or 0), offset, limit (0 for none), and optionally a cursor's score and member.

---@type string, boolean, integer, integer
local index, descending, offset, limit = KEYS[1], ARGV[3] == '1', tonumber(ARGV[4]), tonumber(ARGV[5])

---Compares bytes, as a sorted set does. Lua's own < follows the server's locale.
---@param left string
---@param right string
---@return boolean
local function before(left, right)
  for i = 1, math.min(#left, #right) do
    local l, r = string.byte(left, i), string.byte(right, i)
    if l ~= r then
      return l < r
    end
  end
  return #left < #right
end

---@param score string
---@return integer from the rank of the first entry with this score or more
---@return integer to the rank of the first entry with a higher score
local function ranksOf(score)
  local to = redis.call('ZCOUNT', index, '-inf', score)
  return to - redis.call('ZCOUNT', index, score, score), to
end

-- The answer has the ascending ranks from `from`, up to but not including `to`.
local from = ranksOf(ARGV[1])
local to = redis.call('ZCOUNT', index, '-inf', ARGV[2])

if ARGV[6] then
  local cursor, low, high = ARGV[7], ranksOf(ARGV[6])
  while low < high do
    local middle = math.floor((low + high) / 2)
    local member = redis.call('ZRANGE', index, middle, middle)[1]
    if before(member, cursor) or (member == cursor and not descending) then
      low = middle + 1
    else
      high = middle
    end
  end
  if descending then
    to = math.min(to, low)
  else
    from = math.max(from, low)
  end
end

local command, count = 'ZRANGE', to - from - offset
if descending then
  command, from = 'ZREVRANGE', redis.call('ZCARD', index) - to
end
if limit > 0 then
  count = math.min(count, limit)
end
if count <= 0 then
  return {}
end
return redis.call(command, index, from + offset, from + offset + count - 1, 'WITHSCORES')
