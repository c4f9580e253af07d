-- What the scripts on seats share. Times are in Unix milliseconds, and flags are '1' or '0'.

-- The sessions that are listed and had room when last counted, scored by their free seats.
local open = KEYS[1]

-- A session is a hash of its state, a set of the seated, and reservations scored by when they lapse.
local function session(id)
  local s = {id = id, state = open .. ':state:' .. id, seated = open .. ':seated:' .. id, reserved = open .. ':reserved:' .. id}
  local fields = redis.call('HMGET', s.state, 'record', 'expires', 'seats', 'taken', 'joinable', 'listed')
  s.record, s.expires, s.seats, s.taken = fields[1], tonumber(fields[2]), tonumber(fields[3]), tonumber(fields[4])
  s.joinable, s.listed = fields[5] == '1', fields[6] == '1'
  return s
end

local function isSeated(s, player)
  return redis.call('SISMEMBER', s.seated, player) == 1
end

local function holds(s, player)
  return redis.call('ZSCORE', s.reserved, player) or isSeated(s, player)
end

-- Stores the seats taken, and lists the session if any is free.
local function count(s, retention)
  redis.call('HSET', s.state, 'taken', s.taken)
  if s.taken < s.seats and s.joinable and s.listed then
    redis.call('ZADD', open, s.seats - s.taken, s.id)
    redis.call('PEXPIRE', open, retention)
  else
    redis.call('ZREM', open, s.id)
  end
end

local function remove(s)
  redis.call('ZREM', open, s.id)
  return redis.call('DEL', s.state, s.seated, s.reserved)
end

