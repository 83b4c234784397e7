web: HOST=0.0.0.0 python -m bot web
worker: python -m bot worker
