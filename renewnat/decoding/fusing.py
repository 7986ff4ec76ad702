def fuse(model):
    return model
