services:
  evo:
    build: .
    init: true # Reaps the git processes that a killed job leaves behind.
    restart: unless-stopped
    stop_grace_period: 20s
    env_file:
      - path: .env
        required: false
    environment:
      EVO_HOME: /var/lib/evo
      HOST: 0.0.0.0
      PORT: "3000"
      REDIS_URL: redis://redis:6379
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - evo:/var/lib/evo
    depends_on:
      - redis

  # It publishes no port, so only Evo can reach it.
  redis:
    image: redis:7-alpine
    command: redis-server --appendonly yes --maxmemory 512mb --maxmemory-policy volatile-lru
    restart: unless-stopped
    volumes:
      - redis:/data

volumes:
  evo:
  redis:
