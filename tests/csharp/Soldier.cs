using System.Collections.Generic;
using Picket;

// A game's own classes, as the manual shows them.

public class Soldier
{
    public readonly List<string> Story = new List<string>();
    public bool IsInDanger, IsCaptured;

    public void FireWeapon() => Story.Add("fire");
}

public class FightNode : DynamicSequenceNode<Soldier>
{
    public override IEnumerable<BehaviourNode<Soldier>> GetChildren()
    {
        yield return new WaitNode<Soldier>(1);
        // A second has passed.
        ctx.Agent.FireWeapon();
        ctx.GetBoard<Tally>().Shots++;
        if (ctx.Agent.IsInDanger)
            yield return new FleeNode();
        else
            yield return new MoveToNode<Soldier>(new Vec3(0, 0, 3));
    }
}

public class FleeNode : BehaviourNode<Soldier>
{
    public override Result Start()
    {
        ctx.Self.Drive(new Vec3(0, 0, -5));
        return Result.Running;
    }

    public override Result Update() => ctx.Agent.IsInDanger ? Result.Running : Result.Success;

    public override void Stop(Result reason) => ctx.Self.Stop();
}

public class Tally
{
    public int Shots;
}

public class SoldierTree : BehaviourTree<Soldier>
{
    protected override BehaviourNode<Soldier> GetRootNode() => new SelectorNode<Soldier>(
        new Selection<Soldier>(ctx => ctx.Agent.IsCaptured, new WaitForeverNode<Soldier>()),
        new Selection<Soldier>(new FightNode()));
}

public class Healer
{
    public float Health = 1;
    public int Shots, Covers;
    public Awareness Alarm;

    [PicketInput] public float TargetWounds(Context ctx) => 1 - ctx.Target.Get<Healer>().Health;
    [PicketAction] public void ShootAtTarget() => Shots++;
    [PicketAction("cover")] public void RaiseShield() => Covers++;
    [PicketHandler] public void ReactToSignal(Link link) => Alarm = link.Awareness;

    [PicketAction]
    public IEnumerable<BehaviourNode<Healer>> Heal(Context ctx)
    {
        yield return new WaitNode<Healer>(1);
        ctx.Target.Get<Healer>().Health = 1;
    }

    public static void Define(World world, AssetSet assets)
    {
        world.RegisterMethods<Healer>();
        assets.AddUtility("healer", new UtilityDef(
            new UtilityAction("fight", "shoot_at_target", "cover") { Weight = 0.1f },
            new UtilityAction("heal", "heal") { ForEach = "allies" }
                .Consider("target_wounds", new CurveKey(0, 0), new CurveKey(0.7f, 1))));
        assets.AddType("healer", new AgentTypeDef { Utility = "healer" });
        world.SetAssets(assets);
    }
}
