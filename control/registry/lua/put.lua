local order, values, id, value, retention = KEYS[1], KEYS[2], unpack(ARGV)
if redis.call('HSET', values, id, value) == 1 then
  local last = redis.call('ZRANGE', order, -1, -1, 'WITHSCORES')[2] or 0
  redis.call('ZADD', order, last + 1, id)
end
redis.call('PEXPIRE', order, retention)
return redis.call('PEXPIRE', values, retention)
