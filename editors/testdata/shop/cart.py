from prices import discount, tax


def total(net):
    return net + tax(net)


def sale(net):
    return net - discount(net)


def receipt():
    return sale(1) + total(1)
