def tax(net):
    return net / 5


def discount(net):
    return net / 10
